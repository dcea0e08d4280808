import numpy as np
import pytest
from numba import njit
from scipy import stats

from neatfields.compiled import functions, random
from neatfields.compiled.jit import kernel
from neatfields.compiled.lanes import lane_array, load, store
from neatfields.compiled.threads import Threads


def mapped(function, values, dtype):
    @njit
    def apply(array):
        for index in range(len(array)):
            store(array, index, function(load(array, index)))

    array = lane_array(len(values) // 8, 8, dtype)
    array["lanes"] = values.reshape(-1, 8)
    apply(array)
    return array["lanes"].ravel()


@pytest.mark.parametrize(
    ("name", "exact", "reach", "dtype", "bound"),
    [
        ("tanh", np.tanh, 12, np.float32, 4e-7),
        ("sine", np.sin, 10_000, np.float32, 3e-7),
        ("gaussian", lambda x: np.exp(-x * x), 8, np.float32, 2e-6),
        ("small_sine", np.sin, np.pi / 2, np.float64, 1e-9),
        ("small_sine", np.sin, 0.7, np.float64, 1e-14),
        ("small_cosine", np.cos, np.pi / 2, np.float64, 1e-8),
        ("small_cosine", np.cos, 0.7, np.float64, 1e-13),
    ],
)
def test_functions_keep_their_stated_bounds(name, exact, reach, dtype, bound):
    values = np.linspace(-reach, reach, 2_000_000, dtype=dtype)
    results = mapped(getattr(functions, name), values, dtype)
    assert abs(results - exact(values.astype(np.float64))).max() < bound


def test_tanh_never_leaves_its_range():
    from_five_up = np.arange(*np.float32([5, 9]).view(np.int32), dtype=np.int32).view(np.float32)
    values = np.append(from_five_up, np.full(8, np.inf, np.float32))
    assert mapped(functions.tanh, values, np.float32).max() <= 1


def test_lane_arrays_are_aligned():
    assert {lane_array(count, 4).ctypes.data % 64 for count in range(1, 50)} == {0}


@kernel
def draw(streams, individual, uniforms, normals):
    random.start(streams[0], 7, random.Purpose.BREEDING, 3, individual)
    for index in range(len(uniforms)):
        uniforms[index], normals[index] = random.uniform(streams[0]), random.normal(streams[0])


def test_streams_have_the_right_distributions_and_are_independent():
    first, second = np.zeros((2, 2, 50_000))
    draw(np.zeros(1, random.STREAM), 0, *first)
    draw(np.zeros(1, random.STREAM), 1, *second)
    assert stats.kstest(first[0], "uniform").pvalue > 0.01
    assert stats.kstest(first[1], "norm").pvalue > 0.01
    assert abs(np.corrcoef(first[0], second[0])[0, 1]) < 0.02


@pytest.mark.parametrize("workers", [1, 2, 5, None])
@pytest.mark.parametrize("count", [0, 1, 3, 100])
def test_threads_cover_the_range_once(workers, count):
    threads, seen = Threads(workers), []
    threads.share("test", lambda first, end: seen.extend(range(first, end)), count)
    threads.close()
    assert sorted(seen) == list(range(count))
