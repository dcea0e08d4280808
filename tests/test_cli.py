import json
import os
import signal
import subprocess
import sys
import tomllib

import pytest

import neatfields as nf
from neatfields.presets import PRESETS
from neatfields.settings import Settings
from neatfields.tasks.registry import TASKS


def test_run_solves_shows_progress_and_saves_the_champion(command):
    status, output, progress = command("run double-pole --seed 1")
    assert status == 0
    assert "Solved double-pole" in output
    assert "best 100000" in progress
    assert nf.task("double-pole").score(nf.load("runs/double-pole-1/best.json")) == 100_000


def test_json_is_one_object_and_matches_the_library(command):
    _, output, _ = command(
        "run recall --set task.bits=2 --set shares=fitness --seed 3 --json --generations 9"
    )
    report = json.loads(output)
    result = nf.evolve(nf.task("recall", bits=2), shares="fitness", seed=3, generations=9)
    assert 0 < report.pop("seconds") < 60
    assert report.pop("out") == os.path.join("runs", "recall-1")  # noqa: PTH118
    names = "solved", "generations", "evaluations", "steps", "best_fitness", "seed"
    assert report == {name: getattr(result, name) for name in names}


def test_a_runs_settings_file_repeats_it(command, tmp_path):
    command("run recall --preset lc-r --set task.bits=4 --generations 5 --out first")
    command("run recall --config first/settings.toml --out second")
    assert (tmp_path / "first/best.json").read_text() == (tmp_path / "second/best.json").read_text()


def test_options_win_over_set_which_wins_over_the_file(command, tmp_path):
    text = "seed = 1  # a comment\r\npopulation = 11\r\ngenerations = 1\r\n"
    (tmp_path / "mine.toml").write_bytes(text.encode("utf-8-sig"))
    command("run xor --config mine.toml --set seed=2 --set population=12 --seed 3 --out run")
    used = tomllib.loads((tmp_path / "run/settings.toml").read_text())
    assert (used["seed"], used["population"], used["generations"]) == (3, 12, 1)


def test_a_run_folder_is_never_overwritten(command, tmp_path):
    command("run xor --generations 1")
    before = (tmp_path / "runs/xor-1/best.json").read_text()
    assert command("run xor --generations 1")[0] == 0
    assert command("run xor --out runs/xor-1")[0] == 2
    assert (tmp_path / "runs/xor-1/best.json").read_text() == before
    assert (tmp_path / "runs/xor-2/best.json").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run dubble-pole", "did you mean 'double-pole'"),
        ("run xor --preset nope", "choose from default, neat"),
        ("run xor --set survivl=0.5", "did you mean 'survival'"),
        ("run xor --set out=here", "unknown setting 'out'"),
        ("run xor --set survival", "KEY=VALUE"),
        ("run xor --set survival=7", "expected float <= 1"),
        ("run recall --set task.bits=three", "expected int, got str"),
        ("run xor --population many", "'--population': Input should be a valid integer"),
        ("run xor --populaton 5", "--population"),
        ("run", "Missing argument"),
        ("rnu xor", "'run'"),
        ("run xor --config missing.toml", "cannot read missing.toml"),
        ("run xor --config typo.toml", "typo.toml: unknown setting 'sed': did you mean 'seed'"),
        ("run xor --config broken.toml", "broken.toml is not valid TOML"),
        ("resume nowhere", "nowhere is not a run's folder"),
        ("report .", "cannot read checkpoint.msgpack"),
        ("replay typo.toml", "typo.toml is not a whole neatfields model"),
        ("export typo.toml --out typo.toml", "is the model itself"),
        ("run xor --out typo.toml", "already exists"),
        ("run xor --out typo.toml/below", "cannot write to"),
    ],
)
def test_bad_input_gets_one_line(command, tmp_path, line, message):
    (tmp_path / "typo.toml").write_text("sed = 1")
    (tmp_path / "broken.toml").write_text("seed: 1")
    status, output, errors = command(line)
    assert (status, output) == (2, "")
    assert message in errors
    assert len(errors.splitlines()) == 1
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("line", "names"),
    [("tasks", TASKS), ("presets", PRESETS), ("settings", Settings.__struct_fields__)],
)
def test_listings_are_complete(command, line, names):
    listed = {row.split()[0].split("=")[0] for row in command(line)[1].splitlines()}
    assert listed >= set(names)


def neatfields(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *arguments], **pipes, **options)


def test_help_imports_nothing_heavy():
    _, imports = neatfields("-X", "importtime", "-m", "neatfields", "--help").communicate()
    assert "typer" in imports
    assert "numpy" not in imports


def test_a_second_process_compiles_nothing(tmp_path):
    nf.evolve("double-pole", seed=1)
    arguments = "-m", "neatfields", "run", "double-pole", "--seed", "1"
    process = neatfields(*arguments, cwd=tmp_path, env=os.environ | {"NUMBA_DEBUG_CACHE": "1"})
    output, errors = process.communicate()
    assert process.returncode == 0
    assert "data loaded" in output
    assert "saved" not in output
    assert "Compiling" not in errors


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
@pytest.mark.parametrize("workers", ["1", "2"])
def test_ctrl_c_stops_a_long_generation_and_keeps_the_champion(tmp_path, workers):
    nf.evolve("double-pole", generations=1)
    line = f"run double-pole --seed 1 --set task.steps=1000000000 --workers {workers} --out run"
    with neatfields(
        "-m", "neatfields", *line.split(), cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:  # fmt: skip
        assert "generation 1 " in process.stderr.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert "Traceback" not in process.stderr.read()
    assert nf.load(tmp_path / "run/best.json").inputs == (6,)


def test_resume_report_replay_and_export_take_a_runs_folder(command, tmp_path):
    _, _, advice = command("run recall --seed 1 --generations 3 --out run")
    assert "`neatfields resume run --generations 6`" in advice
    resumed = json.loads(command("resume run --generations 6 --json")[1])
    assert resumed["best_fitness"] == nf.evolve("recall", seed=1, generations=6).best_fitness
    assert command("run recall --start run/best.json --generations 1 --out next")[0] == 0
    assert nf.Search.load("next").best_fitness >= resumed["best_fitness"]
    for line in "report run", "replay run --out film.svg", "export run --to c --out net.h":
        status, output, _ = command(line)
        assert status == 0
        assert (tmp_path / output.strip()).stat().st_size > 1000


def test_a_fitness_function_in_a_file_runs_and_resumes(command, tmp_path):
    (tmp_path / "mine.py").write_text("def score(network):\n    return network.step([1, 2])[0]\n")
    command("run mine.py:score --set task.inputs=2 --set task.outputs=1 --generations 1 --out run")
    assert json.loads(command("resume run --generations 2 --json")[1])["generations"] == 2
