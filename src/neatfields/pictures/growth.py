"""How a NEON genome builds its network."""

import math

import msgspec
import numpy as np

from neatfields.encodings.neon.encoding import NeonEncoding
from neatfields.encodings.neon.file import StoredProgram
from neatfields.encodings.neon.program import Operator
from neatfields.encodings.registry import revived
from neatfields.errors import InputError
from neatfields.model import Network
from neatfields.model_file import Contents
from neatfields.pictures.anatomy import Anatomy
from neatfields.pictures.canvas import Picture
from neatfields.pictures.wiring import draw_element

_MOST_STAGES, _STAGES_IN_A_ROW = 9, 3


def development(model: Network) -> Picture:
    """The network at its start, after operations that may change its structure, and at its end."""
    program = model.genome
    if not isinstance(program, StoredProgram):
        raise InputError("only a NEON genome develops step by step: use a preset such as 'neon'")
    size = model.neurons + model.connections
    encoding = revived(program, model.interface, size)
    assert isinstance(encoding, NeonEncoding)
    operations = encoding.operations_of(program)
    structural = [done for done, kind in enumerate(operations, 1) if kind < Operator.SET_WEIGHTS]
    stages = sorted({0, *structural, len(operations)})
    stages = [
        stages[int(place)]
        for place in np.unique(np.linspace(0, len(stages) - 1, _MOST_STAGES).round())
    ]

    rows = math.ceil(len(stages) / _STAGES_IN_A_ROW)
    picture = Picture(10, 0.4 + 2.3 * rows)
    for place, done in enumerate(stages, 1):
        encoding = revived(_beginning(program, done), model.interface, size)
        developed = encoding.develop(encoding.founders, np.array([0]))
        anatomy = Anatomy(Contents(developed, model.interface, None, None))
        axes = picture.add_subplot(rows, min(len(stages), _STAGES_IN_A_ROW), place)
        inner = next((field for field in anatomy.fields if field.role == "internal"), None)
        draw_element(axes, anatomy, inner, scale=0.65)
        kind = operations[done - 1].name.lower().replace("_", " ") if done else "the embryo"
        axes.set_title(f"{done:,}: {kind}", fontsize=10)
    picture.suptitle(f"Development in {len(operations):,} operations")
    return picture


def _beginning(program: StoredProgram, operations: int) -> StoredProgram:
    genes = program.genes[:1]
    for gene in program.genes[1:]:
        if operations > 0:
            genes.append(msgspec.structs.replace(gene, volume=min(gene.volume, operations)))
        operations -= gene.volume
    return msgspec.structs.replace(program, genes=genes)
