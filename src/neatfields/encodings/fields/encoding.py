"""NEATfields behind the interface that a search uses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.memory import scratch
from neatfields.compiled.threads import Threads
from neatfields.encodings.base import Encoding
from neatfields.encodings.fields import breeding, file, invariants, stock
from neatfields.encodings.fields.adoption import adopt, check_detectors, check_ports
from neatfields.encodings.fields.ancestor import ancestors
from neatfields.encodings.fields.development import develop, first_rows
from neatfields.encodings.fields.genome import HEADER, Genomes
from neatfields.encodings.fields.innovation import INNOVATION, number_innovations
from neatfields.encodings.fields.rules import Operator, require_within_limits, rules_for
from neatfields.encodings.fields.stock import gather, genes_of
from neatfields.errors import require
from neatfields.network.form import Networks
from neatfields.settings import Settings
from neatfields.shapes import Interface
from neatfields.tables import Tables

_MARK = np.dtype(np.int32)


class FieldEncoding(Encoding[Genomes]):
    operators = Operator

    def __init__(
        self,
        interface: Interface,
        settings: Settings,
        seed: int,
        start: Sequence[file.StoredGenome],
    ) -> None:
        self._interface = interface
        self._settings = settings
        self._seed = seed
        self._from_champions = len(start) > 0
        self.founders = gather(
            adopt(start, interface, settings) or ancestors(interface, settings, seed)
        )
        breeding.survey(self.founders)
        self.rules = rules_for(settings, interface)
        require_within_limits(self.founders.headers, self.rules)
        self._innovations = np.zeros(settings.population + 1, INNOVATION)
        self.next_id = 1 + _highest_id(self.founders)

    def breed(
        self,
        genomes: Genomes,
        parents: NDArray[np.int64],
        unchanged: NDArray[np.bool_],
        generation: int,
        threads: Threads,
        mates: NDArray[np.int64] | None = None,
    ) -> Genomes:
        count, rules = len(parents), self.rules
        headers = np.empty(count, HEADER)
        founding = generation == 0 and not self._from_champions
        *room, most_neurons = breeding.plan(
            genomes.headers, parents, unchanged, founding, self._seed, generation, rules, headers
        )
        children = Genomes.with_room(headers, *room)

        def breed_some(first: int, end: int) -> None:
            marks = scratch(_MARK, most_neurons)
            breeding.breed(
                genomes,
                parents,
                parents if mates is None else mates,
                rules,
                children,
                first,
                end,
                marks,
            )

        threads.share("breeding", breed_some, count)
        self.next_id = number_innovations(
            children, genomes.headers, parents, self.next_id, self._innovations
        )
        return children

    def compared(self, genomes: Genomes) -> Genomes:
        return genomes

    def operators_used(self, genomes: Genomes) -> NDArray[np.int64]:
        return genomes.headers["operator"]

    def gene_counts(self, genomes: Genomes) -> NDArray[np.int64]:
        return genomes.headers["connection_count"]

    def link_bounds(self, genomes: Genomes) -> NDArray[np.int64]:
        return genomes.headers["developed_links"]

    def develop(self, genomes: Genomes, indices: NDArray[np.int64]) -> Networks:
        inputs, outputs = self._interface.inputs.size, self._interface.outputs.size
        return develop(genomes, indices, inputs, outputs, self.rules)

    def stored(self, genomes: Genomes, index: int) -> Any:
        return file.stored(genes_of(genomes, index), self._settings.recurrent)

    def neuron_grids(self) -> list[list[NDArray[np.int64]]]:
        fields, neurons, _ = genes_of(self.founders, 0)
        rows = first_rows(self.founders, self._interface.outputs.size, self.rules)
        return [
            [first + np.arange(height * width).reshape(height, width) for first in firsts]
            for index, (height, width) in enumerate(fields[["height", "width"]].tolist())
            if len(firsts := rows[(neurons["field"] == index) & (rows > 0)])
        ]

    def packed(self, genomes: Genomes) -> Tables:
        return stock.packed(genomes)

    def unpacked(self, tables: Tables, next_id: int) -> Genomes:
        genomes = stock.unpacked(tables)
        invariants.check(genomes, self._settings.recurrent)
        check_ports(genomes, self._interface)
        check_detectors(genomes.connections, self._settings)
        require(_highest_id(genomes) < next_id, "a gene's id is not yet given out")
        breeding.survey(genomes)
        require_within_limits(genomes.headers, self.rules)
        self.next_id = next_id
        return genomes


def _highest_id(genomes: Genomes) -> int:
    return max(int(genes["id"].max()) for genes in genomes[1:])
