import pickle
import random
import zlib
from pathlib import Path

import msgspec
import numpy as np
import pytest

import neatfields as nf

SAMPLES = sorted((Path(__file__).parent / "samples").glob("format-*.msgpack"))
VALUES = [-1, 0, 1, 7, 2**31, 2**63, 1e300, float("nan"), "neon", None, True, [], {}, b""]


def go_on(path):
    search = nf.Search.load(path)
    for _ in range(2):
        networks = search.ask()
        outputs = networks.step(np.ones((len(networks), *networks[0].inputs)))
        search.tell(outputs.reshape(len(networks), -1)[:, 0])
    return search


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_the_samples_open_whole_and_go_on(sample):
    search = nf.Search.load(sample)
    assert nf.task("recall", bits=2).score(search.best) == search.best_fitness
    assert go_on(sample).generation == search.generation + 2 == 14


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-9], "not a whole neatfields checkpoint"),
        (lambda data: b"", "not a whole neatfields checkpoint"),
        (lambda data: pickle.dumps(print), "not a whole neatfields checkpoint"),
        (lambda data: b"\x81\xa1x" + b"\x91" * 100_000, "not a whole neatfields checkpoint"),
        (lambda data: b"\x81\xa7content\xdd\xff\xff\xff\xff", "not a whole neatfields checkpoint"),
        (lambda data: data.replace(b"version\x01", b"version\x02", 1), "upgrade neatfields"),
        (lambda data: data.replace(b"tanh", b"relu", 1), "checksum is wrong"),
    ],
)
def test_a_damaged_checkpoint_is_refused_by_name(damage, message, tmp_path):
    (tmp_path / "saved").write_bytes(damage(SAMPLES[0].read_bytes()))
    with pytest.raises(nf.InputError, match=f"saved .*{message}"):
        nf.Search.load(tmp_path / "saved")


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def changed(value, chooser):
    if not (isinstance(value, bytes) and value) or chooser.random() < 0.1:
        return chooser.choice(VALUES)
    data = bytearray(value)
    data[chooser.randrange(len(data))] = chooser.choice([0, 1, 2, 3, 5, 64, 127, 128, 255])
    return bytes(data)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_a_forged_checkpoint_is_refused_or_runs(sample, tmp_path):
    """The checksum is made right, so that every check behind it is reached."""
    chooser, messages = random.Random(0), []
    for attempt in range(150):
        envelope = msgspec.msgpack.decode(sample.read_bytes())
        content = envelope["content"]
        arrays = [(node, key) for node, key in places(content) if isinstance(node[key], bytes)]
        node, key = chooser.choice(arrays if attempt % 3 else list(places(content)))
        node[key] = changed(node[key], chooser)
        envelope["crc32"] = zlib.crc32(msgspec.msgpack.encode(content))
        (tmp_path / "forged").write_bytes(msgspec.msgpack.encode(envelope))
        try:
            go_on(tmp_path / "forged")
        except nf.InputError as error:
            messages.append(str(error))
    assert 50 < len(messages) < 150
    assert [message for message in messages if "forged" not in message] == []
