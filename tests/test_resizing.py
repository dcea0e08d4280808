import numpy as np
import pytest

import neatfields as nf
from neatfields.shapes import Interface, Scaling


@pytest.mark.parametrize("preset", ["default", "lc-f"])
def test_a_champion_of_the_large_square_works_on_a_larger_grid(preset, tmp_path):
    small = nf.evolve("large-square", preset=preset, seed=0, population=100).best
    small.resized((33, 33), (33, 33)).save(tmp_path / "large.json")
    large = nf.load(tmp_path / "large.json")
    assert nf.task("large-square", size=33, seed=1).measures(large)["new_images_exact"] > 70
    assert large.resized((11, 11), (11, 11)).genome == small.genome


def test_hyperneat_asks_its_pattern_about_the_new_places():
    small = nf.Search((3, 3), (3, 3), preset="hyperneat", seed=0).ask()[5]
    image, larger = np.zeros((3, 3)), np.zeros((5, 5))
    image[0, 2] = larger[0, 4] = 1
    expected = small.step(image)
    assert np.ptp(expected) > 0
    np.testing.assert_allclose(small.resized((5, 5), (5, 5)).step(larger)[::2, ::2], expected)


def test_each_channel_keeps_its_scaling():
    scaling = Scaling.of(np.tile([1, 2], 4), np.tile([10, 20], 4))
    larger = Interface.of((2, 2, 2), 1).scaled(scaling, None).resized((3, 3, 2), 1)
    assert larger.input_scaling == Scaling((1, 2) * 9, (10, 20) * 9)


@pytest.mark.parametrize(
    ("preset", "inputs", "message"),
    [
        ("default", (6, 6, 2), "only heights and widths"),
        ("default", {"eye": (6, 6)}, "only heights and widths"),
        ("neat", (6, 6), "a weight for each cell"),
        ("neon", (6, 6), "a weight for each cell"),
    ],
)
def test_what_cannot_be_resized_is_refused(preset, inputs, message):
    with pytest.raises(nf.InputError, match=message):
        nf.Search((4, 4), 2, preset=preset, population=3).ask()[0].resized(inputs)
