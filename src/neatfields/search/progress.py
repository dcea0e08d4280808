"""Show a run on standard error: one live line in a terminal, a line now and then elsewhere."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from rich.console import Console
from rich.live import Live
from rich.text import Text

from neatfields.compiled.jit import log
from neatfields.search.result import Status

_LIVE_INTERVAL = 0.1
_LOG_INTERVAL = 5.0


@contextmanager
def display() -> Iterator[Callable[[Status], None]]:
    """Yields the function to call after each generation."""
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    live = console.is_terminal or console.is_jupyter
    latest: Status | None = None
    shown: Status | None = None
    shown_at = -math.inf

    def show(status: Status) -> None:
        nonlocal latest, shown, shown_at
        latest = status
        if time.monotonic() - shown_at >= (_LIVE_INTERVAL if live else _LOG_INTERVAL):
            shown, shown_at = status, time.monotonic()
            write(status)

    def write(status: Status) -> None:
        if live:
            line.update(Text(_describe(status)), refresh=True)
        else:
            console.print(_describe(status))

    with ExitStack() as stack:
        stack.enter_context(_announcing(console))
        if live:
            line = stack.enter_context(Live(Text(), console=console, auto_refresh=False))
        try:
            yield show
        finally:
            if latest is not None and latest is not shown:
                write(latest)


def _describe(status: Status) -> str:
    rate = status.evaluations / max(status.seconds, 1e-9)
    return (
        f"generation {status.generation:,}  best {status.best_fitness:.6g}  "
        f"mean {status.mean_fitness:.4g}  species {status.species}  {rate:,.0f} evaluations/s"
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
