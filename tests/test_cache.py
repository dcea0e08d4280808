"""The kernel cache, tried on a copy of the package that has one small kernel more."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import neatfields

CALLER = """
import logging
from neatfields.callee import number
from neatfields.compiled.jit import kernel
logging.basicConfig(level=logging.INFO)

@kernel
def answer():
    return number()

print(answer())
"""
CALLEE = "from neatfields.compiled.jit import kernel\n@kernel\ndef number():\n    return {}\n"


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "neatfields"
    source = Path(neatfields.__file__).parent
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "caller.py").write_text(CALLER)
    (copy / "callee.py").write_text(CALLEE.format(1))
    return copy


def call(package, code="import neatfields.caller", **variables):
    """What the kernel returned, and whether the process said that it compiled."""
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=package.parent,
        env=environment | variables,
        capture_output=True,
        text=True,
        check=True,
    )
    return int(done.stdout), "Compiling" in done.stderr


def test_a_change_in_a_callees_file_or_a_damaged_entry_compiles_anew(package):
    assert call(package) == (1, True)
    assert call(package) == (1, False)
    (package / "callee.py").write_text(CALLEE.format(2))
    assert call(package) == (2, True)
    for entry in package.glob("__pycache__/*.nb?"):
        entry.write_bytes(entry.read_bytes()[:20])
    assert call(package) == (2, True)
    assert call(package) == (2, False)


WIDTHS = """
import numpy as np
from neatfields.compiled.hints import keep_apart
from neatfields.compiled.jit import kernel

@kernel
def last(records):
    keep_apart()
    return records[0].values[-1]

@kernel
def outer(records):
    return last(records)

def of(width):
    return outer(np.array([(np.arange(width),)], [("values", np.int64, width)]))
"""


def test_kernels_that_two_processes_compiled_for_different_types_stay_apart(package):
    (package / "widths.py").write_text(WIDTHS)
    prefix = "import logging; logging.basicConfig(level=20); from neatfields.widths import of; "
    assert call(package, prefix + "print(of(4))") == (3, True)
    assert call(package, prefix + "print(of(8))") == (7, True)
    assert call(package, prefix + "print(10 * of(4) + of(8))") == (37, False)


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache through XDG_CACHE_HOME")
def test_an_unwritable_install_uses_the_users_cache_or_none(package, tmp_path):
    # A file in the folder's place stops even root from writing there.
    blocked = package / "__pycache__"
    blocked.touch()
    assert call(package, XDG_CACHE_HOME=str(blocked)) == (1, True)
    assert call(package, XDG_CACHE_HOME=str(tmp_path / "cache")) == (1, True)
    assert call(package, XDG_CACHE_HOME=str(tmp_path / "cache")) == (1, False)
