import itertools

import numpy as np
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st
from test_development import INTERFACES

from neatfields.compiled.jit import kernel
from neatfields.compiled.threads import Threads
from neatfields.encodings.fields import file
from neatfields.encodings.fields.distance import distance, least_distance
from neatfields.encodings.fields.genome import Reach, Role, genome_at
from neatfields.encodings.fields.invariants import check
from neatfields.encodings.fields.rules import Operator
from neatfields.encodings.fields.stock import gather, genes_of
from neatfields.encodings.registry import encoding_for
from neatfields.presets import resolve
from neatfields.settings import RATES
from neatfields.shapes import Interface

seeds = st.integers(0, 10**6)
STRUCTURAL = list(Operator)[: Operator.WEIGHTS]


def offspring(operator, interface, seed, count=6, preset="lc-fr", **changes):
    """A grown parent, and its children by one operator."""
    grown, brood = twins.last(
        twins.lineage(interface, seed, 15, preset=preset, rate=0.06, **changes)
    )
    rates = dict.fromkeys(RATES, 0.0)
    if operator != Operator.WEIGHTS:
        rates[f"{operator.name.lower()}_rate"] = 1.0
    encoding = encoding_for(interface, resolve(preset, population=count, **rates | changes), seed)
    encoding.next_id = grown.next_id
    children = encoding.breed(brood, np.zeros(count, int), np.zeros(count, bool), 99, Threads())
    made = np.flatnonzero(children.headers["operator"] == operator)
    return genes_of(brood, 0), [genes_of(children, index) for index in made]


@pytest.mark.parametrize("operator", [*STRUCTURAL, Operator.WEIGHTS], ids=lambda one: one.name)
@settings(max_examples=25)
@given(
    seeds,
    st.sampled_from(INTERFACES),
    st.booleans(),
    st.sampled_from(["lc-fr", "lfd1", "lfd3", "lfd4", "lfd5"]),
)
def test_each_operator_keeps_the_invariants(operator, seed, interface, recurrent, preset):
    parent, children = offspring(operator, interface, seed, preset=preset, recurrent=recurrent)
    for child in children:
        check(gather([child]), recurrent)
        assert abs(child.connections["weight"]).max() <= 3
        for old, new in zip(parent, child, strict=True):
            assert set(old["id"]) <= set(new["id"]) or operator.name.startswith("DELETE")
        ports = [
            one.fields[one.fields["role"] != Role.INTERNAL].tolist() for one in (parent, child)
        ]
        assert ports[0] == ports[1]


@pytest.mark.parametrize("operator", STRUCTURAL, ids=lambda one: one.name)
def test_each_operator_changes_the_genome(operator):
    families = [offspring(operator, INTERFACES[1], seed, preset="lfd1") for seed in range(5)]
    changed = [
        file.stored(child, True) != file.stored(parent, True)
        for parent, children in families
        for child in children
    ]
    assert changed
    assert all(changed)


@given(seeds)
def test_parallel_duplication_keeps_the_function(seed):
    interface = INTERFACES[2]
    # Random factors follow the gene's id, so a copy has others.
    parent, children = offspring(
        Operator.PARALLEL_DUPLICATE, interface, seed, 2, random_factor_chance=0
    )
    observations = np.random.default_rng(seed).normal(size=(3, interface.inputs.size))
    before, after = (
        list(twins.run_genome(one, interface, observations)) for one in (parent, children[0])
    )
    np.testing.assert_allclose(after, before, atol=1e-9)


def test_serial_duplication_leads_a_field_through_its_copy():
    parent, children = offspring(Operator.SERIAL_DUPLICATE, INTERFACES[2], 3, count=40)
    roles = set()
    for child in children:
        copies = np.arange(len(parent.neurons), len(child.neurons))
        feeds = child.connections[-len(copies) :]
        (original,) = set(child.neurons["field"][feeds["source"]])
        roles.add(child.fields["role"][original])
        assert feeds[["target", "weight"]].tolist() == [(copy, 1.0) for copy in copies]
        assert child.fields[["height", "width"]][-1] == child.fields[["height", "width"]][original]
        old = child.connections[: len(parent.connections)]
        leaving = (child.neurons["field"][old["source"]] == original) & (
            old["reach"] == Reach.GLOBAL
        )
        assert not old["enabled"][leaving].any()
        moved = child.connections[np.isin(child.connections["source"], copies)]
        kept = ["target", "weight", "enabled"]
        assert (
            moved[moved["reach"] == Reach.GLOBAL][kept].tolist()
            == parent.connections[leaving][kept].tolist()
        )
    assert roles == {Role.INPUT, Role.INTERNAL}


@pytest.mark.parametrize("operator", [Operator.SPLIT, Operator.INSERT_FIELD])
def test_insertion_has_weight_one_going_in_and_the_old_weight_going_out(operator):
    parent, children = offspring(operator, INTERFACES[1], 2, count=20)
    assert len(children) == 20
    for child in children:
        (old,) = parent.connections[
            parent.connections["enabled"] != child.connections["enabled"][:-2]
        ]
        neuron = len(parent.neurons)
        assert child.connections[["source", "target", "weight"]][-2:].tolist() == [
            (old["source"], neuron, 1.0),
            (neuron, old["target"], old["weight"]),
        ]


def test_weight_mutation_follows_its_settings():
    parent, children = offspring(Operator.WEIGHTS, INTERFACES[2], 0, 2000, weight_reset_chance=0)
    changes = (
        np.array([child.connections["weight"] for child in children]) - parent.connections["weight"]
    )
    inside = changes[:, abs(parent.connections["weight"]) < 2]
    assert (inside != 0).mean() == pytest.approx(0.4, abs=0.02)
    assert inside[inside != 0].std() == pytest.approx(0.18, abs=0.01)


def test_operators_are_drawn_at_their_rates():
    _, brood = twins.last(twins.lineage(INTERFACES[1], 0, 1, population=50_000))
    shares = np.bincount(brood.headers["operator"], minlength=len(Operator)) / 50_000
    assert shares[Operator.FOCUS] == pytest.approx(0.03, rel=0.1)
    assert shares[Operator.LATERAL_CONNECT] == pytest.approx(0.02, rel=0.1)
    assert shares[Operator.TOGGLE] == pytest.approx(0.01, rel=0.15)


def test_an_id_always_means_the_same_gene_and_equal_innovations_share_it():
    meanings = {}
    for _, brood in twins.lineage(Interface.of(2, 1), 0, 8, population=100, rate=0.06):
        fresh = {}
        for index in range(100):
            genes = genes_of(brood, index)
            ids = genes.neurons["id"]
            for gene in genes.connections:
                meaning = ids[gene["source"]], ids[gene["target"]], gene["reach"]
                assert meanings.setdefault(gene["id"], meaning) == meaning
            if brood.headers["operator"][index] in (Operator.CONNECT, Operator.LATERAL_CONNECT):
                assert fresh.setdefault(meaning, gene["id"]) == gene["id"]
    assert len(meanings) > 50


def test_the_same_split_in_one_generation_gets_the_same_ids():
    rates = dict.fromkeys(RATES, 0.0) | {"split_rate": 1.0}
    _, brood = twins.last(twins.lineage(Interface.of(2, 1), 0, 1, population=100, **rates))
    assert len({genes_of(brood, index).neurons["id"][-1] for index in range(100)}) == 4


def test_a_child_past_the_limits_gives_way_to_its_parent():
    rates = dict.fromkeys(RATES, 0.0) | {"double_field_rate": 0.8, "lateral_connect_rate": 0.2}
    encoding, brood = twins.last(twins.lineage(Interface.of(2, 1), 0, 80, **rates))
    assert set(brood.headers["developed_neurons"]) == {8192}
    assert encoding.develop(brood, np.arange(6)).link_counts.max() <= 100_000
    assert Operator.NONE in brood.headers["operator"]


@kernel
def distances(genomes, one, other, rule_box):
    first, second = genome_at(genomes, one), genome_at(genomes, other)
    least = least_distance(first.header, second.header, rule_box[0])
    return least, distance(first, second, rule_box[0])


@given(seeds)
def test_distance_equals_its_twin_and_its_bound_holds(seed):
    weights = {"neuron_distance": 0.3, "connection_distance": 0.7, "size_distance": 1.3}
    walk = twins.lineage(INTERFACES[1], seed, 12, population=12, rate=0.06, **weights)
    encoding, brood = twins.last(walk)
    for one, other in itertools.product(range(5), repeat=2):
        least, got = distances(brood, one, other, encoding.rules)
        expected = twins.distance(
            genes_of(brood, one), genes_of(brood, other), resolve("basic", **weights)
        )
        assert got == pytest.approx(expected, abs=1e-5)
        assert least <= got


def by_ids(genes):
    ids, fields = genes.neurons["id"], genes.fields["id"][genes.neurons["field"]]
    connections = {
        (gene["id"], ids[gene["source"]], ids[gene["target"]]) for gene in genes.connections
    }
    return set(zip(ids, fields, strict=True)), connections


@given(seeds)
def test_deleting_a_neuron_takes_its_connections_and_leaves_the_rest(seed):
    parent, children = offspring(Operator.DELETE_NEURON, INTERFACES[2], seed)
    neurons, connections = by_ids(parent)
    for child in children:
        ((gone, _),) = neurons - by_ids(child)[0]
        assert by_ids(child)[1] == {one for one in connections if gone not in one[1:]}


def test_crossover_mixes_the_weights_of_genes_with_equal_ids():
    still = dict.fromkeys(RATES, 0.0) | {"weight_share": 0.0}
    _, brood = twins.last(twins.lineage(INTERFACES[2], 0, 2, population=40, rate=0.06))
    other = np.flatnonzero(
        brood.headers["connection_digest"] != brood.headers["connection_digest"][0]
    )[-1]
    encoding = encoding_for(INTERFACES[2], resolve("basic", population=200, **still), 0)
    children = encoding.breed(
        brood, np.zeros(200, int), np.zeros(200, bool), 9, Threads(), np.full(200, other)
    )
    first, mate = (
        genes_of(brood, 0).connections,
        dict(genes_of(brood, other).connections[["id", "weight"]].tolist()),
    )
    offered = np.float32([mate.get(gene["id"], gene["weight"]) for gene in first])
    weights = np.array([genes_of(children, index).connections["weight"] for index in range(200)])
    assert ((weights == first["weight"]) | (weights == offered)).all()
    assert (weights == offered)[:, offered != first["weight"]].mean() == pytest.approx(
        0.5, abs=0.05
    )


def test_a_sparse_start_gives_each_neuron_a_few_inputs_and_like_genes_one_id():
    _, brood = twins.last(twins.lineage(Interface.of(5000, 2), 0, 0, 200, initial_inputs=4))
    meanings = {}
    for index in range(200):
        check(gather([genes := genes_of(brood, index)]), recurrent=True)
        assert len(genes.connections) == 2 * (1 + 4 + 1)
        for gene_id, *ends in genes.connections[["id", "source", "target"]].tolist():
            assert meanings.setdefault(gene_id, ends) == ends
    assert len(meanings) == len(set(map(tuple, meanings.values()))) > 1000
