import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
import twins
from PIL import Image, ImageSequence

import neatfields as nf
from neatfields import pictures
from neatfields.encodings.fields.file import restored
from neatfields.encodings.fields.genome import Role
from neatfields.model_file import TaskNote
from neatfields.network.form import Networks
from neatfields.pictures.anatomy import Anatomy
from neatfields.shapes import Interface

SAMPLES = Path(__file__).parent / "samples"


def random_model(preset, interface, **changes):
    encoding, brood = twins.last(twins.lineage(interface, 1, 30, preset=preset, **changes))
    return nf.Network(encoding.develop(brood, np.array([0])), interface, encoding.stored(brood, 0))


def is_drawn(picture):
    picture.canvas.draw()
    return np.asarray(picture.canvas.buffer_rgba())[..., :3].std() > 5


@pytest.mark.parametrize("preset", ["lfd1", "lfd5"])
def test_the_weights_shown_are_those_that_the_genes_stand_for(preset):
    interface = Interface.of((4, 5), (3, 2))
    changes = {"initial_size": (4, 5), "lateral_connect_rate": 0.3, "toggle_rate": 0.0}
    model = random_model(preset, interface, **changes)
    anatomy, genes = Anatomy(model.contents), restored(model.genome)
    homes = genes.fields[genes.neurons["field"]]
    units = np.concatenate([np.flatnonzero(homes["role"] == role) for role in list(Role)[1:]])
    assert len(units) == len(anatomy.field_of) == 3
    for target, target_gene in enumerate(units):
        for source, source_gene in enumerate(units):
            rows, columns = (anatomy.cells_of(unit).ravel() for unit in (target, source))
            expected = sum(
                twins.gene_matrix(gene, homes[source_gene], homes[target_gene]).reshape(
                    len(rows), -1
                )
                for gene in genes.connections
                if (gene["source"], gene["target"]) == (source_gene, target_gene)
            )
            np.testing.assert_allclose(
                anatomy.links[rows][:, columns].toarray(), expected, atol=1e-5
            )


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("lfd5", {"rate": 0.05}),
        ("neon", {"split_rate": 0.3}),
        ("hyperneat", {"hidden_sheets": [(2, 3)]}),
    ],
)
def test_every_encoding_is_drawn_at_every_level(preset, changes):
    model = random_model(preset, Interface.of({"$\\eye$": (3, 4), "speed": 2}, 2), **changes)
    observation = model.interface.inputs.unflatten(np.ones(14))
    for draw in pictures.fields, pictures.element, pictures.weights:
        assert is_drawn(draw(model))
    assert is_drawn(pictures.activity(model, observation, steps=2))
    if preset == "neon":
        assert is_drawn(pictures.development(model))
    else:
        with pytest.raises(nf.InputError, match="only a NEON genome"):
            pictures.development(model)


def test_a_network_without_connections_is_drawn():
    developed = Networks.with_room(2, 1, 1, 1, 0)
    developed.first_row[1] = 1
    model = nf.Network(developed, Interface.of(2, 1), None)
    for draw in pictures.fields, pictures.element, pictures.weights:
        assert is_drawn(draw(model))


def test_activity_ends_in_what_the_network_answers():
    model = nf.load(SAMPLES / "format-1-double-pole.json")
    shown = pictures.activity(model, [0.1] * 6, steps=3).axes[0].images[0].get_array()
    assert shown[-1, -1] == model.predict([[0.1] * 6], settle=3)[0, 0]


def test_networks_and_results_show_themselves():
    result = nf.evolve("xor", generations=3)
    assert result._repr_png_()[1:4] == result.best._repr_png_()[1:4] == b"PNG"


def test_replays_show_the_episodes_that_earn_the_fitness():
    poles = nf.evolve("double-pole", seed=0, generations=2)
    assert len(poles.task.motions(poles.best, 10**4)) == poles.best_fitness + 2
    arm = nf.evolve(nf.task("arm", segments=3), preset="lc-f", seed=0, generations=40)
    tips = [np.exp(1j * arm.task.poses(arm.best, one)[-1].cumsum()).mean() for one in range(5)]
    hits = abs(np.array(tips) - arm.task.arm.goals @ [1, 1j]) <= 0.01
    assert hits.sum() == arm.measures["targets_reached"] > 0


@pytest.mark.parametrize(
    "task", ["single-pole", "arm", "recall", "large-square", "six-textures", "gym:CartPole-v1"]
)
def test_a_saved_model_replays_its_own_task(task, tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    small = {"arm": {"targets": 1}, "gym:CartPole-v1": {"steps": 9}, "single-pole": {"steps": 9}}
    nf.evolve(nf.task(task, **small.get(task, {})), seed=0, generations=1, out=tmp_path)
    pictures.replay(nf.load(tmp_path), tmp_path / "film.gif")
    with Image.open(tmp_path / "film.gif") as film:
        assert len({frame.tobytes() for frame in ImageSequence.Iterator(film)}) > 2


@pytest.mark.parametrize("source", ["evil.py:task", "gym:evil:Env-v0"])
def test_a_replay_runs_no_code_that_the_model_names(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("evil.py").write_text("raise SystemExit")
    model = nf.evolve("xor", generations=1).best
    model.task_note = TaskNote(source, {})
    model.save("model.json")
    with pytest.raises(nf.InputError, match="if you trust that"):
        pictures.replay(nf.load("model.json"), "film.gif")


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "<script>&amp; $x$"
    nf.evolve("recall", preset="neon", seed=0, generations=12, out=folder)
    return pictures.report(folder)


def test_a_report_holds_everything_and_keeps_names_as_text(report):
    page = Page(report.read_text())
    assert "script" not in page.tags
    assert "<script>&amp; $x$" in page.text
    assert [link[:5] for link in page.links] == ["data:"] * 8


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_report_opens_in_a_browser_without_complaint(report, tmp_path):
    flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --dump-dom"
    command = ["chromium", *flags.split(), "--enable-logging=stderr", f"--user-data-dir={tmp_path}"]
    done = subprocess.run([*command, report.as_uri()], capture_output=True, text=True, timeout=120)
    assert "<h2>Evolution</h2>" in done.stdout
    assert "CONSOLE" not in done.stderr
