"""`neatfields compare` and `reproduce`."""

import sys
from importlib import metadata
from pathlib import Path
from typing import Any

from neatfields.cli.run import configured, explaining_stops
from neatfields.experiments.comparison import compare
from neatfields.experiments.reproduction import reproduce
from neatfields.search import folder
from neatfields.settings import Settings
from neatfields.validation import checked


def compare_variants(
    name: str,
    variants: list[str],
    config: Path | None,
    assignments: list[str],
    options: dict[str, Any],
    runs: int,
    out: Path | None,
    scheduler: str | None,
) -> None:
    problem, shared = configured(name, config, assignments, options)
    preset = shared.pop("preset", "default")
    shared = checked("setting", shared, Settings) | {"preset": preset}
    out = out or folder.unused(f"compare-{problem.name}")
    with explaining_stops():
        result = compare(
            problem, variants, runs=runs, out=out, progress=True, executor=scheduler, **shared
        )
    _print(result, out)


def reproduce_tables(
    tables: list[str],
    runs: int | None,
    workers: int | None,
    out: Path | None,
    scheduler: str | None,
) -> None:
    # Runs of another version would say nothing of this one.
    out = out or Path("runs", f"reproduction-{metadata.version('neatfields')}")
    with explaining_stops():
        result = reproduce(
            *tables, runs=runs, out=out, progress=True, workers=workers, executor=scheduler
        )
    _print(result, out)


def _print(result: object, out: Path) -> None:
    print(result, flush=True)
    print(f"Tables, plots and every run are in {out}.", file=sys.stderr)
