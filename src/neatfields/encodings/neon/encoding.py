"""NEON behind the interface that a search uses."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.random import Purpose
from neatfields.compiled.records import Box, boxed
from neatfields.compiled.threads import Threads
from neatfields.encodings.base import Encoding
from neatfields.encodings.fields.development import develop
from neatfields.encodings.fields.genome import HEADER, Genomes
from neatfields.encodings.fields.rules import require_room, require_within_limits, rules_for
from neatfields.encodings.fields.stock import gather
from neatfields.encodings.neon import file
from neatfields.encodings.neon.mutation import mutate
from neatfields.encodings.neon.ontogeny import embryo, grow, reserve
from neatfields.encodings.neon.program import GENE, SPAN, Operator, Programs, kind_of
from neatfields.errors import InputError, require
from neatfields.network.form import Networks
from neatfields.settings import GENE_MUTATIONS, Settings
from neatfields.shapes import Interface
from neatfields.tables import Tables, records_of, table_of


class NeonEncoding(Encoding[Programs]):
    operators = Operator

    def __init__(
        self,
        interface: Interface,
        settings: Settings,
        seed: int,
        start: Sequence[file.StoredProgram],
    ) -> None:
        self._interface = interface
        self._sizes = interface.inputs.size, interface.outputs.size
        self._settings, self._seed, self._from_champions = settings, seed, len(start) > 0
        self.rules = rules_for(settings, interface)
        self._recipe = _recipe_box(settings, self.rules)
        for program in start:
            self._check_fits(program)
        key = int(np.random.default_rng([seed, Purpose.BREEDING]).integers(2**53))
        founders = [program.genes for program in start] or [[file.Gene(0, key, 0, 0)]]
        spans = np.zeros(len(founders), SPAN)
        spans["count"] = [len(genes) for genes in founders]
        rows = [(gene.id, gene.key, gene.volume, gene.time) for genes in founders for gene in genes]
        self.founders = self._replayed(spans, np.array(rows, GENE))

    def breed(
        self,
        programs: Programs,
        parents: NDArray[np.int64],
        unchanged: NDArray[np.bool_],
        generation: int,
        threads: Threads,
        mates: NDArray[np.int64] | None = None,
    ) -> Programs:
        count = len(parents)
        spans = np.empty(count, SPAN)
        genes = np.empty(programs.spans["count"][parents].sum() + count, GENE)
        founding = generation == 0 and not self._from_champions
        mutate(
            programs.spans, programs.genes, parents, unchanged, founding,
            self._seed, generation, self.next_id, self._recipe, spans, genes,
        )  # fmt: skip
        children = self._grown(spans, genes, programs.phenotypes, parents, threads)
        headers, limits = children.phenotypes.headers, self.rules[0]
        too_large = headers["developed_neurons"] > limits["neuron_limit"]
        too_large |= headers["developed_links"] > limits["connection_limit"]
        if too_large.any():
            return self.breed(programs, parents, unchanged | too_large, generation, threads)
        self.next_id += count
        return children

    def compared(self, programs: Programs) -> Genomes:
        return programs.phenotypes

    def operators_used(self, programs: Programs) -> NDArray[np.int64]:
        return programs.spans["operator"]

    def gene_counts(self, programs: Programs) -> NDArray[np.int64]:
        return programs.spans["count"]

    def link_bounds(self, programs: Programs) -> NDArray[np.int64]:
        return programs.phenotypes.headers["developed_links"]

    def develop(self, programs: Programs, indices: NDArray[np.int64]) -> Networks:
        return develop(programs.phenotypes, indices, *self._sizes, self.rules)

    def stored(self, programs: Programs, index: int) -> file.StoredProgram:
        span = programs.spans[index]
        genes = [
            file.Gene(*row) for row in programs.genes[span["first"] :][: span["count"]].tolist()
        ]
        return file.StoredProgram(*self._sizes, file.Recipe.of(self._settings), genes)

    def operations_of(self, program: file.StoredProgram) -> list[Operator]:
        return [
            Operator(kind_of(gene.key, operation, self._recipe[0]))
            for gene in program.genes
            for operation in range(gene.volume)
        ]

    def packed(self, programs: Programs) -> Tables:
        spans = programs.spans
        genes = programs.genes[: spans["count"].sum()]
        return {"programs": table_of(spans, ["count"]), "genes": table_of(genes)}

    def unpacked(self, tables: Tables, next_id: int) -> Programs:
        spans = records_of(tables, "programs", SPAN, ["count"])
        programs = self._replayed(spans, records_of(tables, "genes", GENE))
        require(self.next_id <= next_id, "a gene's id is not yet given out")
        self.next_id = next_id
        return programs

    def _replayed(self, spans: NDArray[Any], genes: NDArray[Any]) -> Programs:
        """Grow programs from their embryos, given spans that hold only their counts."""
        file.complete(spans, genes)
        keys, spans["embryo"] = np.unique(genes["key"][spans["first"]], return_inverse=True)
        require_room(len(spans) * (self._sizes[0] + 2) * self._sizes[1])
        self._embryos = gather([embryo(self._interface, self._settings, key) for key in keys])
        self.next_id = 1 + int(genes["id"].max())
        programs = self._grown(spans, genes, self._embryos, spans["embryo"].copy(), Threads())
        require_within_limits(programs.phenotypes.headers, self.rules)
        return programs

    def _grown(
        self,
        spans: NDArray[Any],
        genes: NDArray[Any],
        elders: Genomes,
        parents: NDArray[np.int64],
        threads: Threads,
    ) -> Programs:
        headers = np.empty(len(spans), HEADER)
        *room, most_neurons = reserve(
            spans, genes, elders.headers, parents, self._embryos.headers, self._recipe, headers
        )
        require_room(room[-1])
        programs = Programs(spans, genes, Genomes.with_room(headers, *room))

        def grow_some(first: int, end: int) -> None:
            marks = np.empty(most_neurons, np.int32)
            grow(programs, elders, parents, self._embryos, self._recipe, marks, first, end)

        threads.share("ontogeny", grow_some, len(spans))
        return programs

    def _check_fits(self, program: file.StoredProgram) -> None:
        if (program.inputs, program.outputs) != self._sizes:
            raise InputError(
                f"the champion has {program.inputs} inputs and {program.outputs} outputs, and the "
                f"task {self._sizes[0]} and {self._sizes[1]}: NEON needs the same numbers"
            )
        for name, own in msgspec.structs.asdict(program.recipe).items():
            if own != getattr(self._settings, name):
                raise InputError(
                    f"the champion's genes were read with {name}={own}: set it the same"
                )


def _recipe_box(settings: Settings, rules: Box) -> Box:
    structural = list(Operator)[: Operator.SET_WEIGHTS]
    rates = [getattr(settings, f"{operator.name.lower()}_rate") for operator in structural]
    return boxed(
        settings,
        cumulative_operations=np.cumsum([*rates, (1 - sum(rates)) * settings.weight_reset_chance]),
        cumulative_mutations=np.cumsum([getattr(settings, name) for name in GENE_MUTATIONS]),
        activations=rules["activations"][0],
        activation_count=rules["activation_count"][0],
    )
