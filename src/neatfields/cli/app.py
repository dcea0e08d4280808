"""The commands and their options. Each imports what it needs when run, to keep --help quick."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from neatfields.errors import InputError, SaveError, WorkerError

app = typer.Typer(
    help="Evolve neural networks, their structure and their weights.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


Generations = Annotated[int | None, Option(help="Stop after this many, from the run's start.")]
Seconds = Annotated[float | None, Option(help="Stop after this much time, from the run's start.")]
Population = Annotated[int | None, Option(help="Networks in each generation.")]
Workers = Annotated[int | None, Option(help="Threads or processes to use.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A setting, or task.KEY for a parameter."),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Evaluate on this Dask cluster, a trusted one.")
]
Config = Annotated[Path | None, Option(help="A TOML file of settings.")]
KeepGoing = Annotated[bool, Option("--keep-going", help="Do not stop when solved.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="A run's folder.")]
Model = Annotated[Path, Argument(help="A model file, or a run's folder for its champion.")]


@app.command()
def run(
    task: Annotated[str, Argument(help="One of `neatfields tasks`, gym:ID or FILE.py:NAME.")],
    preset: Annotated[str | None, Option(help="See `neatfields presets`.")] = None,
    seed: Annotated[int | None, Option(help="Fixes the whole run.")] = None,
    population: Population = None,
    generations: Generations = None,
    seconds: Seconds = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    config: Config = None,
    assignments: Assignments = None,
    start: Annotated[
        list[Path] | None, Option(help="A model or a run's folder to start from. May be repeated.")
    ] = None,
    keep_going: KeepGoing = False,
    out: Annotated[Path | None, Option(help="A new folder. [default: runs/TASK-N]")] = None,
    as_json: AsJson = False,
) -> None:
    """Evolve a network for a task, and save the champion."""
    from neatfields.cli.run import run_task

    options = _given(
        preset=preset,
        seed=seed,
        population=population,
        generations=generations,
        seconds=seconds,
        workers=workers,
        keep_going=keep_going or None,
    )
    run_task(task, config, assignments or [], options, start or None, out, scheduler, as_json)


@app.command()
def resume(
    folder: Folder,
    generations: Generations = None,
    seconds: Seconds = None,
    population: Population = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    assignments: Assignments = None,
    keep_going: KeepGoing = False,
    task: Annotated[str | None, Option(help="The run's FILE.py:NAME, if either has moved.")] = None,
    as_json: AsJson = False,
) -> None:
    """Go on with a run from its checkpoint."""
    from neatfields.cli.run import resume_run

    options = _given(
        generations=generations,
        seconds=seconds,
        population=population,
        workers=workers,
        keep_going=keep_going or None,
    )
    resume_run(folder, task, assignments or [], options, scheduler, as_json)


@app.command()
def compare(
    task: Annotated[str, Argument(help="As for `run`.")],
    variants: Annotated[list[str], Argument(help='Each a preset, or as in "neat population=50".')],
    runs: Annotated[int, Option(help="Seeds for each variant.")] = 20,
    population: Population = None,
    generations: Generations = None,
    seconds: Seconds = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    config: Config = None,
    assignments: Assignments = None,
    out: Annotated[
        Path | None, Option(help="A new folder, or one to go on with. [default: under runs/]")
    ] = None,
) -> None:
    """Compare presets or settings on a task, over many seeds."""
    from neatfields.cli.experiments import compare_variants

    options = _given(
        population=population, generations=generations, seconds=seconds, workers=workers
    )
    compare_variants(task, variants, config, assignments or [], options, runs, out, scheduler)


@app.command()
def reproduce(
    tables: Annotated[
        list[str] | None, Argument(help="Names, or all. Give none to see them.")
    ] = None,
    runs: Annotated[
        int | None, Option(help="For each cell. [default: the paper's, or 10 if costly]")
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    out: Annotated[
        Path | None, Option(help="A new folder, or one to go on with. [default: under runs/]")
    ] = None,
) -> None:
    """Run the papers' experiments, and show our results beside theirs."""
    from neatfields.cli.experiments import reproduce_tables

    reproduce_tables(tables or [], runs, workers, out, scheduler)


@app.command()
def report(
    folder: Folder,
    out: Annotated[Path | None, Option(help="[default: DIR/report.html]")] = None,
) -> None:
    """Write one HTML page about a run."""
    from neatfields import pictures

    print(pictures.report(folder, out))


@app.command()
def replay(
    model: Model,
    task: Annotated[str | None, Option(help="The task, if not the model's own.")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="task.KEY=VALUE", help="A task's parameter.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="A .gif, .png, .svg or .pdf file. [default: a GIF by the model]")
    ] = None,
) -> None:
    """Show a champion at work."""
    from neatfields import load, pictures
    from neatfields.search.config import parsed_assignments

    settings, parameters = parsed_assignments(assignments or [])
    out = out or (model / "best.gif" if model.is_dir() else model.with_suffix(".gif"))
    pictures.replay(load(model), out, task, **settings | parameters)
    print(out)


@app.command()
def export(
    model: Model,
    out: Annotated[Path, Option(help="The file to write.")],
    to: Annotated[str | None, Option(help="onnx, c or python. [default: by the suffix]")] = None,
) -> None:
    """Write a network as a file that runs without neatfields."""
    from neatfields import load

    if out.exists() and model.exists() and out.samefile(model):
        raise InputError(f"{out} is the model itself: give another file")
    load(model).export(out, to)
    print(out)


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


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def main() -> None:
    try:
        status = app(sys.argv[1:] or ["--help"], prog_name="neatfields", standalone_mode=False)
    except typer.TyperException as error:
        status = _fail(f"{error.format_message()} (see --help)", 2)
    except InputError as error:
        status = _fail(" ".join([str(error), *getattr(error, "__notes__", [])]), 2)
    except (SaveError, WorkerError) as error:
        status = _fail(" ".join([str(error), *getattr(error, "__notes__", [])]), 1)
    except MemoryError:
        status = _fail("out of memory: lower the population or the size limits", 1)
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    print(f"error: {message}", file=sys.stderr)
    return status
