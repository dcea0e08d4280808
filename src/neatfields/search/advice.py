"""Tell the user of an unsolved run what stalled, and what to try."""

import math
import shlex
from collections.abc import Iterator
from pathlib import Path

from neatfields.search.population import Population

_RECENT = 0.25  # The last part of a run, within which a gain counts as going on.
_NEAR_A_LIMIT = 0.8


def advice(population: Population, out: Path | None) -> str:
    assert population.champion
    generations, gained = population.generation, population.champion.generation
    rows, best = population.history.rows, population.champion.fitness
    if all(math.isclose(row.mean_fitness, best) and row.top_fitness == best for row in rows):
        return (
            f"Every network scored {best:.6g}, so there was nothing to select. Give credit for "
            "coming close, and check that the outputs affect the score."
        )
    longer = (
        f"`neatfields resume {shlex.quote(str(out))} --generations {2 * generations}`"
        if out
        else f"generations={2 * generations}"
    )
    if generations - gained <= max(_RECENT * generations, 5):
        return f"The best fitness last improved in generation {gained:,}. Try {longer}."
    tries = "".join(f"\n- {one}" for one in [*_remedies(population), f"a longer run: {longer}"])
    return (
        f"The best fitness has stalled at {best:.6g} since generation {gained:,} of "
        f"{generations:,}. Try{tries}"
    )


def _remedies(population: Population) -> Iterator[str]:
    settings, last = population.settings, population.history.rows[-1]
    sizes = population.encoding.compared(population.brood).headers
    for kind, size in ("neuron", "developed_neurons"), ("connection", "developed_links"):
        limit = population.encoding.rules[f"{kind}_limit"][0]
        if sizes[size].max() >= _NEAR_A_LIMIT * limit:
            yield f"a higher {kind}_limit: the networks have come close to {limit:,}"
    if math.isclose(last.mean_fitness, last.top_fitness):
        yield "a fitness with finer steps: the last generation all scored the same"
    if settings.selection == "species" and last.species == 1:
        yield "a higher species_range: only one species is left"
    if settings.selection == "lineages":
        yield f"population={4 * settings.population}, if the fitness is noisy or rugged"
    if not settings.recurrent:
        yield "recurrent=true, if the task needs memory"
    if population.preset != "default":
        yield "the preset 'default', which needs fewer evaluations than the papers'"
    yield "another seed"
