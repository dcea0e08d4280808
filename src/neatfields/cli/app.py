"""The commands and their options. Each imports what it needs when run, to keep --help quick."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from neatfields.errors import InputError, SaveError

app = typer.Typer(
    help="Evolve neural networks, their structure and their weights.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
def run(
    task: Annotated[str, Argument(help="One of `neatfields tasks`, gym:ID or FILE.py:NAME.")],
    preset: Annotated[str | None, Option(help="See `neatfields presets`.")] = None,
    seed: Annotated[int | None, Option(help="Fixes the whole run.")] = None,
    population: Annotated[int | None, Option(help="Networks in each generation.")] = None,
    generations: Annotated[int | None, Option(help="Stop after this many.")] = None,
    seconds: Annotated[float | None, Option(help="Stop after this much time.")] = None,
    workers: Annotated[int | None, Option(help="Threads or processes to use.")] = None,
    config: Annotated[Path | None, Option(help="A TOML file of settings.")] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A setting, or task.KEY for a parameter."),
    ] = None,
    start: Annotated[
        list[Path] | None, Option(help="A model or a run's folder to start from. May be repeated.")
    ] = None,
    keep_going: Annotated[bool, Option("--keep-going", help="Do not stop when solved.")] = False,
    out: Annotated[Path | None, Option(help="A new folder. [default: runs/TASK-N]")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Evolve a network for a task, and save the champion."""
    from neatfields.cli.run import run_task

    options = {
        "preset": preset,
        "seed": seed,
        "population": population,
        "generations": generations,
        "seconds": seconds,
        "workers": workers,
        "keep_going": keep_going or None,
    }
    given = {name: value for name, value in options.items() if value is not None}
    run_task(task, config, assignments or [], given, start or None, out, as_json)


@app.command()
def tasks() -> None:
    """List the built-in tasks and their parameters."""
    from neatfields.cli.listings import print_tasks

    print_tasks()


@app.command()
def presets() -> None:
    """List the presets."""
    from neatfields.cli.listings import print_presets

    print_presets()


@app.command()
def settings(
    preset: Annotated[str, Option(help="Whose values to show.")] = "default",
) -> None:
    """List every setting, with its value and meaning."""
    from neatfields.cli.listings import print_settings

    print_settings(preset)


def main() -> None:
    try:
        status = app(sys.argv[1:] or ["--help"], prog_name="neatfields", standalone_mode=False)
    except typer.TyperException as error:
        status = _fail(f"{error.format_message()} (see --help)", 2)
    except InputError as error:
        status = _fail(" ".join([str(error), *getattr(error, "__notes__", [])]), 2)
    except SaveError as error:
        status = _fail(" ".join([str(error), *getattr(error, "__notes__", [])]), 1)
    except MemoryError:
        status = _fail("out of memory: lower the population or the size limits", 1)
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    print(f"error: {message}", file=sys.stderr)
    return status
