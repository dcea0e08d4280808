"""Show a run on standard error: a live line in a terminal or notebook, else one now and then."""

import importlib
import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.text import Text

from neatfields.compiled.cache import log
from neatfields.search.result import Status

_LIVE_INTERVAL = 0.1
_LOG_INTERVAL = 5.0


@contextmanager
def display() -> Iterator[Callable[[Status], None]]:
    """Yields the function to call after each generation."""
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    interval = _LIVE_INTERVAL if console.is_terminal or console.is_jupyter else _LOG_INTERVAL
    unshown: Status | None = None
    shown_at = -math.inf

    def show(status: Status) -> None:
        nonlocal unshown, shown_at
        unshown = status
        if time.monotonic() - shown_at >= interval:
            unshown, shown_at = None, time.monotonic()
            write(_describe(status))

    with _announcing(console), _line(console) as write:
        try:
            yield show
        finally:
            if unshown:
                write(_describe(unshown))


@contextmanager
def _line(console: Console) -> Iterator[Callable[[str], object]]:
    if console.is_jupyter:  # Rich's own live display would need the widget extension.
        notebook = importlib.import_module("IPython.display")
        handle = notebook.display({"text/plain": ""}, raw=True, display_id=True)
        yield lambda text: handle.update({"text/plain": text}, raw=True)
    elif console.is_terminal:
        with Live(Text(), console=console, auto_refresh=False) as live:
            yield lambda text: live.update(Text(text), refresh=True)
    else:
        yield console.print


def _describe(status: Status) -> str:
    rate, best = status.evaluations / max(status.seconds, 1e-9), status.best()
    minutes, seconds = divmod(math.ceil(status.seconds_left), 60)
    return (
        f"generation {status.generation:,}  best {status.best_fitness:.6g}  "
        f"mean {status.mean_fitness:.4g}  species {status.species}  "
        f"neurons {best.neurons:,}  connections {best.connections:,}  "
        f"{rate:,.0f} evaluations/s  {minutes // 60}:{minutes % 60:02}:{seconds:02} left"
    )


@contextmanager
def _announcing(console: Console) -> Iterator[None]:
    """Print the line that says that kernels are compiling."""

    class Announcer(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            console.print(record.getMessage())

    handler, level = Announcer(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
