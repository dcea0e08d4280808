"""Compression, incremental evolution and the operators' effects."""

import numpy as np
import pytest
from test_selection import first_weights, population_with

import neatfields as nf


@pytest.mark.parametrize(
    "task", [nf.task("double-pole-no-velocity", steps=300), nf.task("recall", bits=2)]
)
def test_compression_shortens_a_genome_that_still_solves_the_task(task):
    long = nf.evolve(task, preset="neon", seed=0, generations=2000)
    short = nf.evolve(
        task, preset="neon-dl2", start=long, compress=True, generations=150, population=300, seed=0
    )
    assert long.solved
    assert short.solved
    assert short.generations == 150
    assert task.score(short.best) == short.best_fitness >= task.goal
    assert short.measures["genes"] < long.measures["genes"] / 2


def test_compression_is_refused_where_genomes_cannot_shrink():
    with pytest.raises(nf.InputError, match="use the preset 'neon-dl2'"):
        nf.evolve("xor", preset="neon-dl1", compress=True)


def test_stages_are_runs_that_start_from_each_other(tmp_path):
    one, two = nf.task("recall", bits=1), nf.task("recall", bits=2)
    shared = {"seed": 0, "generations": 20, "population": 100}
    stages = [one, nf.Stage(one, preset="neon-dl2", compress=True), two]
    results = nf.evolve_in_stages(stages, preset="neon", out=tmp_path, **shared)
    by_hand = nf.evolve(two, preset="neon", start=results[1], **shared)
    assert [result.settings.compress for result in results] == [False, True, False]
    assert nf.load(tmp_path / "stage-3/best.json").genome == by_hand.best.genome


def test_a_mistake_in_a_late_stage_is_found_before_the_first_runs(tmp_path):
    with pytest.raises(nf.InputError, match="stage 2: unknown setting 'compres'"):
        nf.evolve_in_stages(["xor", nf.Stage("xor", compres=True)], out=tmp_path)
    assert not any(tmp_path.iterdir())


def test_effects_count_children_of_good_enough_parents():
    population = population_with(effects_above=1.0, toggle_rate=0.3)
    changes = {"weights": [], "toggle": []}
    for generation in range(6):
        fitness = first_weights(population)
        parents = population.fitness[population.parents.indices] if generation else fitness
        for used, before, after in zip(
            population.brood.headers["operator"], parents, fitness, strict=True
        ):
            name = population.encoding.operators(used).name.lower()
            if generation and before >= 1 and name in changes:
                changes[name].append(np.sign(after - before))
        population.judge(fitness, 0)
        population.breed()
    for name, signs in changes.items():
        expected = len(signs), *(np.mean(np.equal(signs, sign)) for sign in (1, 0, -1))
        assert population.effects.shares()[name] == pytest.approx(expected)


@pytest.mark.parametrize(("preset", "operator"), [("neon", "split"), ("hyperneat", "weights")])
def test_any_encoding_reports_effects(preset, operator):
    result = nf.evolve(
        "xor", preset=preset, seed=0, generations=10, split_rate=0.1, effects_above=0
    )
    assert sum(result.effects[operator][1:]) == pytest.approx(1)
