import ctypes
import runpy
import shutil
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
import twins
from test_poles import acted

import neatfields as nf
from neatfields.model_file import TaskNote
from neatfields.network.form import Networks
from neatfields.shapes import Interface, Scaling

needs_gcc = pytest.mark.skipif(not shutil.which("gcc"), reason="compiles C")
STRICT = ["gcc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Werror", "-O2"]
WRAPPER = """
#include "{name}.h"
static {name}_network network;
void step(const float *observation, float *action) {{ {name}_step(&network, observation, action); }}
"""


def in_python(network, folder):
    network.export(folder / "net.py")
    exported = runpy.run_path(str(folder / "net.py"))["Network"]()
    ports = network.interface
    return lambda flat: ports.outputs.flatten(exported.step(ports.inputs.unflatten(flat)))


def in_c(network, folder):
    network.export(folder / "net.h")
    (folder / "net.c").write_text(WRAPPER.format(name="net"))
    subprocess.run([*STRICT, "-shared", "-fPIC", "net.c", "-o", "net.so"], cwd=folder, check=True)
    library = ctypes.CDLL(str(folder / "net.so"))

    def step(flat):
        action = np.zeros(network.interface.outputs.size, np.float32)
        library.step(flat.ctypes, action.ctypes)
        return action

    return step


def in_onnx(network, folder):
    """As the middle row of a batch of three."""
    network.export(folder / "net.onnx")
    onnx.checker.check_model(folder / "net.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "net.onnx")
    shape, state = session.get_inputs()[0].shape[1:], np.zeros((3, network.neurons), np.float32)

    def step(flat):
        batch = np.stack([-flat, flat, 0 * flat]).reshape(3, *shape)
        given = {"observation": batch, "state": state}
        action, state[:] = session.run(["action", "next_state"], given)
        return action[1].ravel()

    return step


FORMS = [in_python, pytest.param(in_c, marks=needs_gcc), in_onnx]


def assert_agrees(network, step):
    ports, generator = network.interface, np.random.default_rng(0)
    for _ in range(12):
        flat = generator.normal(size=ports.inputs.size).astype(np.float32)
        expected = ports.outputs.flatten(network.step(ports.inputs.unflatten(flat)))
        np.testing.assert_allclose(step(flat), expected, rtol=0, atol=1e-5)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("recurrent", [True, False])
@pytest.mark.parametrize("preset", ["lfd1", "lfd4", "lfd5", "neon-dl3", "hyperneat"])
def test_exports_of_random_genomes_agree_step_by_step(preset, recurrent, form, tmp_path):
    interface = Interface.of({"eye": (4, 5, 2), "speed": 2}, {"legs": (1, 3), "horn": 2})
    generator = np.random.default_rng(1)
    interface = interface.scaled(
        *(Scaling.of(*generator.uniform(0.5, 9, (2, size))) for size in (42, 5))
    )
    changes = {"recurrent": recurrent, "activations": tuple(twins.ACTIVATIONS), "split_rate": 0.2}
    changes |= {"rate": 0.04} if "lfd" in preset else {"connect_rate": 0.3}
    encoding, brood = twins.last(twins.lineage(interface, 3, 40, preset=preset, **changes))
    for index in range(2):
        (folder := tmp_path / str(index)).mkdir()
        network = nf.Network(encoding.develop(brood, np.array([index])), interface, None)
        assert_agrees(network, form(network, folder))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(6))
def test_exports_follow_chaotic_and_unbounded_networks(seed, form, tmp_path):
    generator = np.random.default_rng(seed)
    stored = twins.random_network(generator, 3, 4, list(twins.ACTIVATIONS), 4, 5 * seed)
    network = nf.Network(twins.batch([stored], 3, 4), Interface.of(3, (2, 2)), None)
    assert_agrees(network, form(network, tmp_path))


@pytest.mark.parametrize("form", FORMS)
def test_a_network_without_connections_is_exported(form, tmp_path):
    developed = Networks.with_room(2, 1, 1, 1, 0)
    developed.first_row[1], developed.biases[0] = 1, 0.5
    network = nf.Network(developed, Interface.of(2, 1), None)
    assert_agrees(network, form(network, tmp_path))


@needs_gcc
def test_the_exported_c_balances_the_double_pole(tmp_path):
    result = nf.evolve("double-pole", seed=1)
    step, motion = in_c(result.best, tmp_path), np.array([0, 0, 0.07, 0, 0, 0])
    scales = 1 / np.array([4.8, 2, 0.52, 2, 0.52, 2])
    for _ in range(100_000):
        force = step(np.float32(motion * scales))[0]
        motion = acted(result.task.cart, motion, force)
        assert abs(motion[0]) < 2.4
        assert max(abs(motion[2]), abs(motion[4])) < 0.63


@pytest.mark.parametrize("form", FORMS)
def test_users_names_stay_text(form, tmp_path):
    hostile = "coding: utf-7 */ #error x\n\"\"\"'''; raise SystemExit ??/\\\n$name é \\"
    network = nf.Search({hostile: 2}, {hostile: 1}).ask()[0]
    network.task_note = TaskNote(hostile, {})
    assert_agrees(network, form(network, tmp_path))


@needs_gcc
def test_headers_of_any_file_names_can_share_a_program(tmp_path):
    network = nf.evolve("xor", generations=1).best
    network.export(tmp_path / "1st try.h")
    network.export(tmp_path / "int.h")
    source = '#include "1st try.h"\n#include "int.h"\nnet_1st_try_network a;\nint_network b;\n'
    (tmp_path / "both.c").write_text(source)
    subprocess.run([*STRICT, "-c", "both.c"], cwd=tmp_path, check=True)


def test_the_python_export_needs_no_package_and_checks_its_input(tmp_path):
    nf.evolve("xor", generations=1).best.export(tmp_path / "net.py")
    code = "import net; n = net.Network(); n.step((0, 1)); n.reset(); n.step([1, 2, 3])"
    done = subprocess.run(
        [sys.executable, "-S", "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert "expected an observation of shape (2,)" in done.stderr


def test_an_unknown_format_is_refused(tmp_path):
    network = nf.evolve("xor", generations=1).best
    with pytest.raises(nf.InputError, match=r"end it in \.onnx, \.h, \.py"):
        network.export(tmp_path / "net.txt")
    with pytest.raises(nf.InputError, match="did you mean 'onnx'"):
        network.export(tmp_path / "net.txt", to="onx")
    assert not any(tmp_path.iterdir())
