import numpy as np
import pytest

import neatfields as nf
from neatfields.encodings.fields.invariants import check
from neatfields.encodings.fields.stock import gather, genes_of
from neatfields.presets import resolve
from neatfields.search.population import Population


@pytest.mark.parametrize("preset", ["lc-fr", "neat", "hyperneat", "neon"])
def test_the_first_generation_holds_the_champion(preset, tmp_path):
    task = nf.task("recall", bits=2)
    first = nf.evolve(task, preset=preset, seed=0, generations=30, out=tmp_path)
    for start in first, first.best, tmp_path, str(tmp_path / "best.json"), [first, first]:
        again = nf.evolve(task, preset=preset, start=start, generations=1, population=2, seed=1)
        assert again.best_fitness >= first.best_fitness


@pytest.mark.parametrize("preset", ["lc-f", "hyperneat"])
def test_a_champion_goes_on_at_another_field_size(preset):
    small = nf.evolve("large-square", preset=preset, seed=0, population=30, generations=5)
    task = nf.task("large-square", size=15)
    large = nf.evolve(task, preset=preset, start=small, seed=0, population=30, generations=3)
    assert large.best.inputs == large.best.outputs == (15, 15)
    assert large.task.score(large.best) == large.best_fitness


def test_champions_of_different_runs_keep_their_function_and_share_no_new_id():
    task = nf.task("four-patterns", size=5)
    busy = {
        "preset": "lc-fr",
        "random_factor_chance": 1,
        "split_rate": 0.2,
        "global_connect_rate": 0.2,
    }
    results = [
        nf.evolve(task, seed=seed, generations=15, keep_going=True, **busy) for seed in range(4)
    ]
    genomes = [result.best for result in results]
    population = Population(
        task.interface, "", resolve(busy.pop("preset"), **busy | {"seed": 0}), genomes
    )
    population.breed()
    scores = task.evaluate(population.develop(np.arange(4))).fitness
    assert scores.tolist() == [result.best_fitness for result in results]
    meanings = {}
    for index in range(150):
        genes = genes_of(population.brood, index)
        check(gather([genes]), recurrent=True)
        for gene in genes.connections:
            meaning = genes.neurons["id"][[gene["source"], gene["target"]]].tolist()
            assert meanings.setdefault(gene["id"], meaning) == meaning


@pytest.mark.parametrize(
    ("task", "settings", "message"),
    [
        ("double-pole", {}, r"\[2\] channels.*inputs \(6,\)"),
        ("xor", {"preset": "hyperneat"}, "give a preset of its encoding"),
        ("xor", {"recurrent": False}, "is recurrent"),
        ("xor", {"start": []}, "start is empty"),
        ("xor", {"start": 3}, "cannot start from 3"),
        ("xor", {"start": "missing.json"}, "cannot read missing.json"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(task, settings, message):
    with pytest.raises(nf.InputError, match=message):
        nf.evolve(task, **{"start": nf.evolve("xor", generations=1)} | settings)
