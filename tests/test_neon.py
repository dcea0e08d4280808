import json
import time
from pathlib import Path

import msgspec
import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import neatfields as nf
from neatfields.compiled.jit import kernel
from neatfields.encodings.fields.genome import genome_at
from neatfields.encodings.fields.stock import genes_of
from neatfields.encodings.neon.file import Gene, Recipe, StoredProgram
from neatfields.encodings.neon.program import Operator
from neatfields.encodings.neon.tags import match_connection
from neatfields.encodings.registry import encoding_for
from neatfields.presets import resolve
from neatfields.shapes import Interface

SAMPLE = Path(__file__).parent / "samples" / "format-1-neon.json"
INTERFACE = Interface.of(3, 2)
BUSY = {
    "connect_rate": 0.2,
    "self_connect_rate": 0.1,
    "split_rate": 0.15,
    "toggle_rate": 0.1,
    "enable_rate": 0.1,
}
seeds = st.integers(0, 10**6)


def grown(genes, interface=INTERFACE, **changes):
    """The encoding and the brood of one program, run from its first gene."""
    settings = resolve("neon", **BUSY | changes)
    program = StoredProgram(
        interface.inputs.size, interface.outputs.size, Recipe.of(settings), genes
    )
    encoding = encoding_for(interface, settings, 0, [program])
    return encoding, encoding.founders


def phenotype(keys, **changes):
    genes = [Gene(time, key, int(time > 0), time) for time, key in enumerate(keys)]
    return genes_of(grown(genes, **changes)[1].phenotypes, 0)


def links(genes):
    """{(source tag, target tag): (weight, enabled)}, without the links that copy the outputs."""
    tags = genes.neurons["id"]
    return {
        (tags[gene["source"]], tags[gene["target"]]): (gene["weight"], gene["enabled"])
        for gene in genes.connections[INTERFACE.outputs.size :]
    }


def kind(key):
    draw = twins.combine(twins.combine(key, 0), 0) % 2**53 / 2**53
    return Operator(np.searchsorted(np.cumsum([*BUSY.values(), 0.35 * 10 / 92.4]), draw, "right"))


def keys_of(operator, count):
    return [key for key in range(50 * count) if kind(key) == operator][:count]


def test_a_stored_genome_still_develops_into_its_stored_network():
    network = nf.load(SAMPLE)
    settings = resolve("neon", **msgspec.structs.asdict(network.genome.recipe))
    encoding = encoding_for(network.interface, settings, 99, [network.genome])
    developed = encoding.develop(encoding.founders, np.array([0]))
    assert network.neurons > 3
    assert network.genome.genes[-1].time > 30
    assert twins.file.stored(developed) == twins.file.stored(network.developed)


@given(seeds, st.sampled_from(["neon", "neon-dl2", "neon-dl3", "neon-dl5"]), st.booleans())
def test_a_phenotype_from_the_parents_equals_a_full_replay(seed, preset, recurrent):
    walk = twins.lineage(INTERFACE, seed, 40, 4, preset, **BUSY, recurrent=recurrent)
    encoding, brood = twins.last(walk)
    for index in range(4):
        program = encoding.stored(brood, index)
        _, replayed = grown(program.genes, recurrent=recurrent)
        genes = genes_of(brood.phenotypes, index)
        for got, expected in zip(genes, genes_of(replayed.phenotypes, 0), strict=True):
            assert got.tolist() == expected.tolist()
        assert brood.spans["volume"][index] == sum(gene.volume for gene in program.genes)
        assert len({gene.id for gene in program.genes}) == len(program.genes)
        assert (np.diff(genes.connections["id"]) > 0).all()
        assert len(set(genes.neurons["id"])) == len(genes.neurons)
        assert len(links(genes)) == len(genes.connections) - 2
        assert abs(genes.connections["weight"]).max() <= 3


def test_an_output_is_an_ordinary_neuron():
    encoding, brood = grown([Gene(0, 1, 0, 0), Gene(1, 5, 40, 1)])
    network = twins.file.stored(encoding.develop(brood, np.array([0])))
    outputs, state = twins.step(network, [0.3, -1, 0.5], np.zeros(len(network.neurons)))
    assert outputs.tolist() == state[:2]


@pytest.mark.parametrize("operator", list(Operator)[:7], ids=lambda one: one.name)
def test_each_operation_does_what_its_name_says(operator):
    history = [7, *keys_of(Operator.SET_WEIGHTS, 6), *keys_of(Operator.SPLIT, 3)]
    before, effective = links(phenotype(history)), 0
    for key in keys_of(operator, 30):
        after = links(phenotype([*history, key]))
        new = {pair: after[pair] for pair in after.keys() - before.keys()}
        moved = [pair for pair in before if after[pair][0] != before[pair][0]]
        switched = [pair for pair in before if after[pair][1] != before[pair][1]]
        effective += after != before
        if operator in (Operator.CONNECT, Operator.SELF_CONNECT):
            assert [len(new) <= 1, moved, switched] == [True, [], []]
            assert all(
                (source == target) == (operator == Operator.SELF_CONNECT) for source, target in new
            )
        elif operator == Operator.SPLIT:
            ((source, target),) = switched
            (neuron,) = {tag for pair in new for tag in pair} - {source, target}
            assert new == {(source, neuron): (1, True), (neuron, target): before[source, target]}
        elif operator in (Operator.TOGGLE, Operator.ENABLE):
            assert (new, moved, len(switched)) == ({}, [], 1)
            assert operator == Operator.TOGGLE or after[switched[0]][1]
        else:
            assert (new, switched) == ({}, [])
    assert effective > 10


def test_a_perturbation_moves_two_fifths_of_the_weights_by_the_papers_step():
    changes = np.array(
        [
            [weight for weight, _ in links(phenotype([7, key])).values()]
            for key in keys_of(Operator.PERTURB_WEIGHTS, 300)
        ]
    )
    assert (changes != 0).mean() == pytest.approx(0.4, abs=0.03)
    assert changes[changes != 0].std() == pytest.approx(0.24, abs=0.02)


@kernel
def match_all(genomes, parameters, chosen):
    for index in range(len(parameters)):
        chosen[index] = match_connection(genome_at(genomes, 0), parameters[index], True, True)


def choices(genes):
    _, brood = grown(genes)
    chosen = np.zeros(20_000, np.int64)
    match_all(brood.phenotypes, np.arange(len(chosen)), chosen)
    return brood.phenotypes.connections["id"][chosen]


def test_choice_by_tag_is_uniform():
    _, counts = np.unique(choices([Gene(0, 1, 0, 0)]), return_counts=True)
    assert len(counts) == 8
    assert stats.chisquare(counts).pvalue > 0.01


def test_a_new_gene_changes_only_the_choices_that_fall_on_what_it_adds():
    genes = [Gene(0, 1, 0, 0)]
    before, after = choices(genes), choices([*genes, Gene(1, keys_of(Operator.SPLIT, 1)[0], 1, 1)])
    assert (before != after).mean() == pytest.approx(2 / 10, abs=0.02)
    assert not np.isin(after[before != after], before).any()


def test_an_early_insertion_leaves_most_of_what_later_genes_built():
    kept = []
    for seed, key in enumerate(keys_of(Operator.SELF_CONNECT, 40)):
        later = np.random.default_rng(seed).integers(2**50, size=25).tolist()
        before, after = links(phenotype([7, *later])), links(phenotype([7, key, *later]))
        kept.append(np.mean([after.get(pair) == value for pair, value in before.items()]))
    assert np.mean(kept) > 0.8


def test_equal_innovations_get_equal_tags():
    made = [phenotype([7, key]) for key in keys_of(Operator.SPLIT, 80)]
    by_place = {
        (*genes.connections["id"][~genes.connections["enabled"]], genes.neurons["id"][-1])
        for genes in made
    }
    assert len(by_place) == len({tag for _, tag in by_place}) == 8


def test_a_connection_that_is_split_twice_gives_two_tags():
    split, enable = keys_of(Operator.SPLIT, 40), keys_of(Operator.ENABLE, 1)[0]
    twice = [phenotype([7, key, enable, key]) for key in split]
    assert any(
        len(genes.connections) == 14 and not genes.connections["enabled"].all() for genes in twice
    )
    assert all(len(set(genes.neurons["id"])) == len(genes.neurons) for genes in twice)


def test_mutations_follow_their_chances_and_spare_the_earliest_gene():
    encoding, founder = grown([Gene(time, time, 2 * (time > 0), time) for time in range(9)])
    program = encoding.stored(founder, 0)
    settings = resolve("neon-dl3", **BUSY, population=20_000, insert_within_chance=0.4)
    brood = encoding_for(INTERFACE, settings, 0, [program]).found(twins.Threads())
    used, first = brood.spans["operator"], brood.spans["first"]
    assert np.bincount(used)[7:11] / len(used) == pytest.approx([0.1, 0.15, 0.2, 0.05], abs=0.01)
    last_ids = brood.genes["id"][first + brood.spans["count"] - 1]
    assert (last_ids[used < 7] == 8).mean() == pytest.approx(0.4, abs=0.02)
    assert set(brood.genes[first].tolist()) == {(0, 0, 0, 0)}


def test_an_operation_can_be_switched_off():
    _, brood = twins.last(twins.lineage(INTERFACE, 0, 30, 200, "neon", **BUSY | {"split_rate": 0}))
    assert set(brood.phenotypes.headers["developed_neurons"]) == {2}


def test_a_child_past_the_size_limits_gives_way_to_its_parent():
    _, brood = twins.last(twins.lineage(INTERFACE, 0, 60, 20, "neon", **BUSY, neuron_limit=4))
    assert brood.phenotypes.headers["developed_neurons"].max() == 4


def test_rank_selection_mostly_starts_with_a_memory_of_one_bit_and_speciation_does_not():
    def solved_at_once(preset):
        task = nf.task("recall", bits=1)
        runs = (nf.evolve(task, preset=preset, generations=1, seed=seed) for seed in range(5))
        return sum(run.solved for run in runs)

    assert (solved_at_once("neon-rank"), solved_at_once("neon-dl1")) == (5, 0)


def test_a_first_genome_past_the_size_limits_gets_one_operation():
    changes = {"split_rate": 0.5, "neuron_limit": 2, "generations": 1, "seed": 0}
    result = nf.evolve("xor", preset="neon-rank", **changes)
    assert result.history[0].neurons == 1


def test_an_absurd_volume_is_refused_quickly(tmp_path):
    model = json.loads(SAMPLE.read_text())
    model["genome"]["genes"][1]["volume"] = 10**15
    (tmp_path / "model.json").write_text(json.dumps(model))
    started = time.process_time()
    with pytest.raises(nf.InputError, match=r"model\.json.*the limit is 100,000"):
        nf.evolve("xor", preset="neon", start=tmp_path / "model.json")
    assert time.process_time() - started < 5


def test_genes_are_not_read_with_another_recipe():
    first = nf.evolve("xor", preset="neon", generations=2)
    with pytest.raises(nf.InputError, match=r"weight_step=0\.24: set it the same"):
        nf.evolve("xor", preset="neon", start=first, weight_step=0.5)
    with pytest.raises(nf.InputError, match="2 inputs and 1 outputs"):
        nf.evolve("double-pole", preset="neon", start=first)


@pytest.mark.parametrize(
    "change", [{"initial_size": (3, 3)}, {"detectors": "random"}, {"global_connect_rate": 0.01}]
)
def test_settings_of_fields_are_refused(change):
    with pytest.raises(nf.InputError, match=f"no use for '{next(iter(change))}'"):
        nf.evolve("xor", preset="neon", **change)
