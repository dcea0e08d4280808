"""Turn a population into a checkpoint, and a checkpoint into a population."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from neatfields import model_file
from neatfields.encodings.registry import fixed_settings
from neatfields.errors import InputError, require
from neatfields.model import Network
from neatfields.model_file import StoredInterface
from neatfields.search.checkpoint import Checkpoint, StoredChampion, blamed_on
from neatfields.search.history import History
from neatfields.search.population import Champion, Population
from neatfields.settings import Settings
from neatfields.tables import column_of, values_of
from neatfields.validation import checked

# Beside the encoding's own: those that say what is better, and those that only a start reads.
_FIXED = ("minimize", "compress", "scale_inputs", "first_volume", "threshold")
_FIRST_ONLY = "initial_"
_NO_EFFECTS = np.zeros(0, np.int64)


def snapshot(population: Population) -> Callable[[], Checkpoint]:
    """Cheap enough for every generation, so that the next may be cut short at any point."""
    state = vars(population).copy()  # Its values are replaced, never changed in place.
    next_id, selection = population.encoding.next_id, population.selection.snapshot()
    effects = population.effects.counts if population.effects else _NO_EFFECTS

    def checkpoint() -> Checkpoint:
        begun, champion = state["generation"] > 0, state["champion"]
        return Checkpoint(
            preset=population.preset,
            settings=msgspec.structs.asdict(population.settings),
            interface=StoredInterface.of(state["interface"]),
            hidden_neurons=population.interface.hidden_neurons,
            generation=state["generation"],
            start=[] if begun else [model_file.encoded(one.contents) for one in population.start],
            brood=population.encoding.packed(state["brood"]) if begun else {},
            next_id=next_id,
            fitness=column_of(state["fitness"]) if begun else b"",
            selection=selection() if begun else {},
            champion=champion
            and StoredChampion(model_file.encoded(champion.network.contents), *champion[1:]),
            calibrating=state["calibrating"],
            worthless_length=state["worthless_length"],
            effects=column_of(effects),
            history=state["history"].rows,
        )

    return checkpoint


def restored(saved: Checkpoint, path: Path, changes: Mapping[str, Any]) -> Population:
    """The population of a checkpoint, under its settings with some changed."""
    with blamed_on(path):
        settings = Settings(**checked("setting", saved.settings, Settings))
        population = _population(saved, settings, settings)
    if not changes:
        return population
    # Restored a second time, so that an error now is known to be the changes' and not the file's.
    return _population(saved, settings, _changed(settings, changes))


def _changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    values = checked("setting", changes, Settings)
    for name, value in values.items():
        old = getattr(settings, name)
        is_fixed = name in _FIXED + fixed_settings(settings.encoding)
        invalidates = (name == "weight_limit" and value < old) or "lineages" in (value, old)
        if value != old and (is_fixed or invalidates or name.startswith(_FIRST_ONLY)):
            raise InputError(
                f"{name!r} cannot go from {old!r} to {value!r} within a run: begin a new one, "
                "with `start` if it should go on from the champion"
            )
    return Settings(**msgspec.structs.asdict(settings) | values)


def _population(saved: Checkpoint, earlier: Settings, settings: Settings) -> Population:
    require(settings.seed is not None, "the seed cannot be unset")
    start = [Network(*model_file.decoded(model, "a model in it")) for model in saved.start]
    interface = saved.interface.restored(saved.hidden_neurons)
    population = Population(interface, saved.preset, settings, start)
    population.calibrating, population.worthless_length = saved.calibrating, saved.worthless_length
    if saved.generation == 0:
        require(not (saved.champion or saved.history), "it has a past but no generation")
        return population

    population.generation = saved.generation
    population.brood = population.encoding.unpacked(saved.brood, saved.next_id)
    genomes = population.encoding.compared(population.brood)
    population.fitness = values_of(saved.fitness, np.float64, "fitness")
    require(len(population.fitness) == len(genomes.headers), "not every genome has one fitness")
    population.merit = population.merit_of(population.fitness, slice(None))
    if settings.selection == earlier.selection:
        population.selection.restore(saved.selection, genomes, population.merit)
    else:
        population.selection.rank(
            genomes, population.merit, saved.generation - 1, population.threads
        )
    if population.effects and settings.effects_above == earlier.effects_above:
        counts = values_of(saved.effects, np.int64, "effects")
        require(counts.size == population.effects.counts.size, "the effects are cut off")
        require(counts >= 0, "an effect has a negative count")
        population.effects.counts = counts.reshape(-1, 3)
    _restore_past(population, saved, goal_changed=settings.goal != earlier.goal)
    return population


def _restore_past(population: Population, saved: Checkpoint, goal_changed: bool) -> None:
    rows, champion = saved.history, saved.champion
    if not (champion and rows and rows[-1].generation == saved.generation):
        raise InputError("its champion or its history is missing")
    for row in rows:
        fault = f"generation {row.generation} of its history is invalid"
        require(np.isfinite(np.array(row[:-1], np.float64)), fault)
        require(min(row.generation - 1, row.evaluations, row.steps, row.seconds) >= 0, fault)
        require(all(len(one) == 2 and one[1] >= 0 for one in row.census), fault)
    population.history = History.of(rows)
    population.evaluations, population.steps, population.seconds = rows[-1][-4:-1]
    network = Network(*model_file.decoded(champion.model, "its champion"))
    ports = population.interface.inputs, population.interface.outputs
    require((network.interface.inputs, network.interface.outputs) == ports, "its champion is alien")
    solves = population.reaches_goal(champion.fitness) if goal_changed else champion.solves
    population.champion = Champion(
        network, champion.fitness, solves, champion.merit, champion.generation
    )
