import json
import random
from pathlib import Path

import numpy as np
import pytest
import twins
from test_development import INTERFACES, network_of

import neatfields as nf

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def network():
    interface = INTERFACES[2]
    return network_of(*twins.last(twins.lineage(interface, 4, 20, rate=0.06)), 0, interface)


def observations(*rows):
    generator = np.random.default_rng(0)
    return {"eye": generator.random((*rows, 4, 4, 2)), "speed": generator.random((*rows, 2))}


def test_values_go_in_and_come_out_in_their_shapes(network):
    assert {
        name: one.shape for name, one in network.step(observations()).items()
    } == network.outputs
    assert network.predict(observations(5))["legs"].shape == (5, 1, 5, 2)
    assert network.predict(observations(0))["horn"].shape == (0, 1)


def test_predict_equals_settling_from_zero_and_keeps_the_state(network):
    rows = observations(5000)
    last_row = {name: values[-1] for name, values in rows.items()}
    for _ in range(3):
        network.step(last_row)
    predicted = network.predict(rows, settle=4)["legs"][-1]
    np.testing.assert_array_equal(network.step(last_row)["legs"], predicted)
    network.reset()
    np.testing.assert_array_equal(
        network.step(last_row)["legs"], network.predict(rows, 1)["legs"][-1]
    )


@pytest.mark.parametrize(
    ("observation", "message"),
    [
        ([1, 2, 3], r"shape \(2,\), got \(3,\)"),
        ([[1, 2]], r"shape \(2,\), got \(1, 2\)"),
        ([1, float("nan")], r"holds nan at \(1,\)"),
        ([1e300, 0], r"holds inf at \(0,\)"),
        ([1, None], r"holds nan at \(1,\)"),
        (["a", "b"], "as numbers"),
        ([[1], [2, 3]], "as numbers"),
    ],
)
def test_a_bad_observation_is_refused(observation, message):
    with pytest.raises(nf.InputError, match=message):
        nf.evolve("xor", generations=1).best.step(observation)


def test_a_missing_field_is_named(network):
    with pytest.raises(nf.InputError, match=r"keys \['eye', 'speed'\], got \['eye'\]"):
        network.step({"eye": np.zeros((4, 4, 2))})


def test_a_saved_network_comes_back_whole(network, tmp_path):
    network.save(tmp_path / "one.json")
    loaded = nf.load(tmp_path / "one.json")
    loaded.save(tmp_path / "two.json")
    assert (tmp_path / "one.json").read_bytes() == (tmp_path / "two.json").read_bytes()
    assert loaded.genome == network.genome
    np.testing.assert_equal(loaded.predict(observations(9)), network.predict(observations(9)))


def test_a_failed_save_leaves_the_old_file(network, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "model.json").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match=r"model\.json: No space left"):
        network.save(tmp_path / "model.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_model_of_format_1_still_balances_the_poles():
    assert nf.task("double-pole").score(nf.load(SAMPLES / "format-1-double-pole.json")) == 100_000


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "not a whole neatfields model"),
        (lambda text: "", "not a whole neatfields model"),
        (lambda text: '{"nodes": []}', "not a whole neatfields model"),
        (lambda text: "[" * 100_000, "not a whole neatfields model"),
        (lambda text: text.replace('"version":1', '"version":2'), "upgrade neatfields"),
        (lambda text: text.replace('"inputs":[6]', '"inputs":[5]'), "reads input 5"),
        (lambda text: text.replace('"inputs":[6]', '"inputs":[99999,99999]'), "the limit is"),
        (lambda text: text.replace('[0,"new"', '[70,"new"'), "value of neuron 70"),
        (lambda text: text.replace('"source":1,', '"source":99,'), "missing neuron"),
    ],
)
def test_a_damaged_model_is_refused_by_name(damage, message, tmp_path):
    path = tmp_path / "model.json"
    path.write_text(damage((SAMPLES / "format-1-double-pole.json").read_text()))
    with pytest.raises(nf.InputError, match=rf"model\.json.*{message}"):
        nf.load(path)


def test_a_model_saved_again_on_windows_reads_the_same(tmp_path):
    original = SAMPLES / "format-1-double-pole.json"
    text = json.dumps(json.loads(original.read_text()), indent=2)
    (tmp_path / "model.json").write_text(text, "utf-8-sig", newline="\r\n")
    assert nf.load(tmp_path / "model.json").genome == nf.load(original).genome


@pytest.mark.parametrize(
    "sample", sorted(SAMPLES.glob("format-*.json")), ids=lambda path: path.stem
)
def test_a_model_with_any_value_changed_is_refused_or_runs(sample, tmp_path):
    def places(node):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            if isinstance(node[key], dict | list):
                yield from places(node[key])

    chooser, refused = random.Random(0), 0
    for _ in range(300):
        model = json.loads(sample.read_text())
        node, key = chooser.choice(list(places(model)))
        node[key] = chooser.choice([-1, 0, 1, 7, 2**31, 2**70, 1e300, "old", None, [], {}])
        (tmp_path / "model.json").write_text(json.dumps(model))
        try:
            network = nf.load(tmp_path / "model.json")
        except nf.InputError:
            refused += 1
        else:
            assert np.isfinite(network.step(np.ones(network.inputs))).all()
    assert refused > 150
