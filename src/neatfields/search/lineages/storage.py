"""All that lineages must remember, and its form in a checkpoint."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from neatfields.encodings.base import Encoding
from neatfields.encodings.fields import stock
from neatfields.encodings.fields.genome import Genomes
from neatfields.errors import require
from neatfields.search.lineages.lineage import Lineage, Origin
from neatfields.search.lineages.strategy import LARGEST_SIZE, Strategy
from neatfields.tables import Tables, column_of, records_of, table_of, values_of

_OWN = ["origin", "id", "age", "outset", "level", "record"]
_LINEAGE = np.dtype(
    [
        *((name, np.int64) for name in _OWN[:3]),
        *((name, np.float64) for name in _OWN[3:]),
        ("stalled", np.bool_),
        ("is_best", np.bool_),
    ]
)
_VECTORS = (*Strategy._fields, "tops")
_LARGEST = {"centre": 1e12, "shape": 1e30, "path": 1e3}


@dataclass
class State:
    active: list[Lineage]
    best: Lineage | None  # Of those that have stalled. It no longer changes.
    spent: list[float]  # Evaluations, by origin.
    founded: int

    def copy(self) -> "State":
        return State([one.copy() for one in self.active], self.best, [*self.spent], self.founded)


def packed(state: State, stalled: list[bool]) -> Tables:
    lineages = [*state.active, state.best] if state.best else state.active
    rows = [
        (*(getattr(one, name) for name in _OWN), has_stalled, one is state.best)
        for one, has_stalled in zip(lineages, [*stalled, True], strict=False)
    ]
    tables = stock.packed(stock.gather([one.genes for one in lineages]))
    tables["lineages"] = table_of(np.array(rows, _LINEAGE))
    tables["origins"] = {"spent": column_of(np.array(state.spent))}
    tables["founded"] = {"count": column_of(np.array([state.founded]))}
    for index, one in enumerate(lineages):
        vectors = map(column_of, [*one.strategy, np.array(one.tops)])
        tables[f"lineage-{index}"] = dict(zip(_VECTORS, vectors, strict=True))
    return tables


def unpacked(tables: Tables, encoding: Encoding[Genomes]) -> tuple[State, list[bool]]:
    genomes = encoding.unpacked(tables, encoding.next_id)
    rows = records_of(tables, "lineages", _LINEAGE)
    spent = records_of(tables, "origins", np.dtype([("spent", np.float64)]))["spent"].tolist()
    founded = records_of(tables, "founded", np.dtype([("count", np.int64)]))["count"].tolist()
    is_whole = (len(rows), len(spent), len(founded)) == (len(genomes.headers), len(Origin), 1)
    require(is_whole and 0 < founded[0] < 2**62, "the lineages are cut off")
    require(np.isin(rows["origin"], list(Origin)), "a lineage has no origin")
    require((rows["age"] >= 0) & (rows["age"] < 2**62), "a lineage has no age")
    state = State([], None, spent, founded[0])
    for index, (origin, number, age, *fitness) in enumerate(rows[_OWN].tolist()):
        genes = stock.genes_of(genomes, index)
        strategy, tops = _vectors(tables.get(f"lineage-{index}", {}), len(genes.connections))
        outset, level, record = fitness
        one = Lineage(genes, strategy, Origin(origin), number, age, outset, level, record, tops)
        if rows["is_best"][index]:
            state.best = one
        else:
            state.active.append(one)
    return state, rows["stalled"][~rows["is_best"]].tolist()


def _vectors(table: dict[str, bytes], weights: int) -> tuple[Strategy, list[float]]:
    read: dict[str, NDArray[np.float64]] = {
        name: values_of(table.get(name, b""), np.float64, name) for name in _VECTORS
    }
    centre, shape, path, size, tops = read.values()
    fits = len(centre) == len(path) == weights and len(shape) in (weights, weights**2)
    require(fits and len(size) == 1, "a lineage's distribution does not fit its genes")
    require(0 <= size[0] <= LARGEST_SIZE, "a lineage's size is out of range")
    for name, largest in _LARGEST.items():
        require(abs(read[name]) <= largest, f"a lineage's {name} is out of range")
    return Strategy(centre, shape.reshape(weights, -1), path, size), tops.tolist()
