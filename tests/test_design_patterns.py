"""The weights that one gene develops into, against matrices worked out from the paper's text."""

import numpy as np
import pytest
import twins

from neatfields.encodings.fields import breeding
from neatfields.encodings.fields.genome import Reach
from neatfields.encodings.fields.patterns import PATTERNS
from neatfields.encodings.fields.stock import gather, genes_of
from neatfields.network import file
from neatfields.shapes import Interface

VERTICAL_LINE, FIRST_RANDOM = 2, 17


def developed(source, target, **gene):
    """The weights of a gene of weight 1, as (target cells, source cells), with relays folded in."""
    encoding, brood = twins.last(twins.lineage(Interface.of(source, 1), 0, 0, initial_size=target))
    genes = genes_of(brood, 0)
    _, feeding, _ = genes.connections
    for name, value in ({"weight": 1} | gene).items():
        feeding[name] = value
    if "reach" in gene:
        feeding["source"] = feeding["target"]
    breeding.survey(genomes := gather([genes]))
    networks = encoding.develop(genomes, np.array([0]))
    assert networks.link_counts[0] <= genomes.headers["developed_links"][0]
    rows = file.stored(networks).neurons
    relays = len(rows) - np.prod(target)
    matrix = np.zeros((len(rows), np.prod(source)))
    for weights, row in zip(matrix, rows, strict=True):
        assert len({cell for cell, _ in row.inputs}) == len(row.inputs)
        for cell, weight in row.inputs:
            weights[cell] += weight
        for neuron, which, weight in row.neurons:
            weights += weight * (
                matrix[neuron] if which == "new" else np.eye(len(weights))[neuron - relays]
            )
    return matrix[relays:]


THIRD = 1 / 3
ROWS = {
    "plain, equal": (3, 3, {}, [[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
    "plain, larger": (2, 4, {}, [[1, 0], [1, 0], [0, 1], [0, 1]]),
    "plain, smaller": (5, 2, {}, [[0.5, 0.5, 0, 0, 0], [0, 0, THIRD, THIRD, THIRD]]),
    "line, equal": (
        3,
        3,
        {"pattern": VERTICAL_LINE, "extent_x": 1},
        [[1, -1, 0], [-1, 1, -1], [0, -1, 1]],
    ),
    "line, larger": (
        2,
        4,
        {"pattern": VERTICAL_LINE, "extent_x": 1},
        [[1, -1], [1, -1], [-1, 1], [-1, 1]],
    ),
    "line, smaller": (
        6,
        1,
        {"pattern": VERTICAL_LINE, "extent_x": 1},
        np.divide([[-1, 1, -1, -1, 1, -1]], 6),
    ),
    "offset, equal": (3, 3, {"offset_x": 1}, [[0, 1, 0], [0, 0, 1], [0, 0, 0]]),
    "offset, larger": (2, 4, {"offset_x": -1}, [[0, 0], [0, 0], [1, 0], [1, 0]]),
    "offset, smaller": (4, 2, {"offset_x": 1}, [[0, 0, 0.5, 0.5], [0, 0, 0, 0]]),
    "lateral": (3, 3, {"reach": Reach.LATERAL}, [[0, 1, 0], [1, 0, 1], [0, 1, 0]]),
    "uniform": (3, 3, {"reach": Reach.UNIFORM}, [[0, 1, 1], [1, 0, 1], [1, 1, 0]]),
    "focus, equal": (2, 2, {"focus_x": 127}, np.diag(np.exp(-5 * np.square([0.75, 0.25])))),
    "focus, larger": (1, 2, {"focus_x": -127}, np.exp(-5 * np.square([[0.25], [0.75]]))),
    "focus, smaller": (2, 1, {"focus_x": 127}, np.exp(-5 * np.square([[0.75, 0.25]])) / 2),
    "no focus below 0.15": (2, 2, {"focus_x": 19}, np.eye(2)),
}


@pytest.mark.parametrize(("sources", "targets", "gene", "expected"), ROWS.values(), ids=ROWS)
def test_along_one_row(sources, targets, gene, expected):
    np.testing.assert_allclose(developed((1, sources), (1, targets), **gene), expected, atol=1e-6)


def test_a_detector_lays_its_pattern_around_the_corresponding_cell():
    matrix = developed((5, 5), (5, 5), pattern=FIRST_RANDOM, extent_y=1, extent_x=2)
    expected = np.zeros((5, 5))
    expected[1:4] = PATTERNS[FIRST_RANDOM, 2:5, 1:6]
    np.testing.assert_allclose(matrix[12].reshape(5, 5), expected, atol=1e-6)


def test_detectors_tile_a_larger_source_without_overlap():
    matrix = developed((6, 9), (1, 1), pattern=FIRST_RANDOM, extent_y=1, extent_x=1)
    expected = np.tile(PATTERNS[FIRST_RANDOM, 2:5, 2:5], (2, 3)) / 54
    np.testing.assert_allclose(matrix.reshape(6, 9), expected, atol=1e-6)


@pytest.mark.parametrize("target", [(7, 5), (9, 11), (3, 2)])
def test_connections_with_different_offsets_never_join_the_same_neurons(target):
    offsets = np.indices((5, 5)).reshape(2, -1).T - 2
    joined = sum(developed((7, 5), target, offset_y=y, offset_x=x) != 0 for y, x in offsets)
    assert joined.max() == 1


def test_gaussian_lateral_weights_fall_with_distance():
    cells = np.indices((3, 5)).reshape(2, -1).T
    squared = ((cells[:, None] - cells) ** 2).sum(axis=2)
    expected = np.exp(-5 * squared / 5**2) * (squared > 0)
    np.testing.assert_allclose(developed((3, 5), (3, 5), reach=Reach.GAUSSIAN), expected, atol=1e-6)


def test_random_factors_are_fixed_by_the_key():
    one, again, other = (
        developed((20, 20), (20, 20), random_key=key).diagonal() for key in (5, 5, 6)
    )
    np.testing.assert_array_equal(one, again)
    assert abs(np.corrcoef(one, other)[0, 1]) < 0.2
    assert np.histogram(one, 4, (-1, 1))[0].min() > 70


def test_the_pattern_table_never_changes():
    assert PATTERNS[1, 2:5, 2:5].tolist() == [[-1, -1, -1], [1, 1, 1], [-1, -1, -1]]
    assert (PATTERNS * np.arange(PATTERNS.size).reshape(PATTERNS.shape)).sum() == pytest.approx(
        -41264.103
    )


def after_detector_mutation(preset, **changes):
    rates = dict.fromkeys(twins.RATES, 0.0) | {"detector_rate": 1.0}
    _, brood = twins.last(
        twins.lineage(Interface.of((5, 5), 1), 0, 1, 600, preset, **rates | changes)
    )
    return [genes_of(brood, index).connections for index in range(600)]


@pytest.mark.parametrize(
    ("preset", "changes", "patterns", "extents"),
    [
        ("lfd1", {}, {1, 2, 3, 4}, {0, 1}),
        ("lfd2", {}, set(range(17, 27)), {0, 1}),
        ("lfd1", {"patterns": (5, 6, 7, 8)}, {5, 6, 7, 8}, {0, 1}),
        ("lfd1", {"patterns": (1, 13, 14)}, {1, 13, 14}, {0, 1}),
        ("lfd1", {"patterns": (14,), "extent_chances": (0, 0, 0, 1)}, {14}, {3}),
        ("lfd1", {"extent_chances": (1, 1, 1, 1)}, {1, 2, 3, 4}, {0, 1, 2, 3}),
    ],
)
def test_patterns_and_sizes_follow_the_settings(preset, changes, patterns, extents):
    genes = np.concatenate(after_detector_mutation(preset, **changes))
    genes = genes[genes["pattern"] > 0]
    assert set(genes["pattern"]) == patterns
    assert set(genes["extent_y"]) == set(genes["extent_x"]) == extents


def test_offsets_come_singly_or_in_whole_sets():
    single = after_detector_mutation("lfd3")
    assert {len(genes) for genes in single} == {3}
    assert set(np.concatenate(single)["offset_x"]) == {-1, 0, 1}
    assert {len(genes) - 2 for genes in after_detector_mutation("lfd4")} == {1, 3, 9}


def test_half_of_the_lateral_connections_of_lfd5_are_all_to_all():
    changes = {"detector_rate": 0.0, "lateral_connect_rate": 1.0}
    reaches = [genes["reach"][-1] for genes in after_detector_mutation("lfd5", **changes)]
    assert np.bincount(reaches)[Reach.LATERAL :] / 600 == pytest.approx([0.5, 0.25, 0.25], abs=0.06)


def test_the_ancestor_has_the_fields_that_the_settings_ask_for():
    interface = Interface.of((4, 4), 2)
    encoding, brood = twins.last(
        twins.lineage(interface, 0, 0, initial_fields=3, initial_size=(4, 2))
    )
    assert genes_of(brood, 0).fields[["height", "width"]][3:].tolist() == [(4, 2)] * 3
    assert encoding.develop(brood, np.array([0])).most_rows == 2 + 3 * 2 * 8
