"""Tell of runs as they end, and save tables and plots."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from neatfields.experiments.setup import Outcome, Setup
from neatfields.experiments.sheets import Sheet, shown
from neatfields.experiments.store import RUNS, Store
from neatfields.files import write_whole
from neatfields.search.folder import require_free


@contextmanager
def opened(folder: Path | None) -> Iterator[Store]:
    if folder and not (folder / RUNS).exists():
        require_free(folder)
    with closing(Store(folder)) as store:
        try:
            yield store
        except BaseException as error:
            if folder:
                error.add_note(f"The runs that have ended are in {folder}: go on with that folder.")
            raise


def announce(setup: Setup, outcome: Outcome, waiting: int) -> None:
    verdict = "solved" if outcome.solved else "unsolved"
    print(
        f"{shown(setup.name)}, seed {outcome.seed}: {verdict} after {outcome.evaluations:,} "
        f"evaluations and {outcome.seconds:.1f} s; {waiting:,} waiting",
        file=sys.stderr,
        flush=True,
    )


def save(sheet: Sheet, folder: Path, name: str, plot: bytes | None = None) -> None:
    write_whole(folder / f"{name}.md", sheet.markdown().encode())
    write_whole(folder / f"{name}.csv", sheet.csv().encode())
    if plot:
        write_whole(folder / f"{name}.png", plot)
