"""A model file: a network, its genome, and the name of the task that it was evolved for."""

from typing import Literal, NamedTuple, Self

import msgspec

from neatfields.encodings.registry import StoredGenome, check_stored
from neatfields.errors import InputError
from neatfields.files import require_readable
from neatfields.network import file
from neatfields.network.form import Networks
from neatfields.shapes import Interface, Scaling

FORMAT_VERSION = 1
MOST_BYTES = 256 * 2**20


class TaskNote(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What `neatfields.task` takes to make a task again."""

    source: str
    parameters: dict[str, bool | int | float | str | None]


class Contents(NamedTuple):
    developed: Networks
    interface: Interface
    genome: StoredGenome | None
    task: TaskNote | None


class StoredInterface(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    inputs: tuple[int, ...] | dict[str, tuple[int, ...]]
    outputs: tuple[int, ...] | dict[str, tuple[int, ...]]
    bias: file.Weight
    input_scaling: Scaling | None = None
    output_scaling: Scaling | None = None

    @classmethod
    def of(cls, interface: Interface, **others: object) -> Self:
        return cls(
            inputs=interface.inputs.described,
            outputs=interface.outputs.described,
            bias=interface.bias,
            input_scaling=interface.input_scaling,
            output_scaling=interface.output_scaling,
            **others,
        )

    def restored(self, hidden_neurons: int = 0) -> Interface:
        plain = Interface.of(self.inputs, self.outputs, self.bias, hidden_neurons)
        return plain.scaled(self.input_scaling, self.output_scaling)


class _Heading(msgspec.Struct):
    format: Literal["neatfields-model"]
    version: int


class _Model(StoredInterface):
    format: Literal["neatfields-model"]
    version: int
    network: file.StoredNetwork
    genome: StoredGenome | None
    task: TaskNote | None = None


def encoded(contents: Contents) -> bytes:
    model = _Model.of(
        contents.interface,
        format="neatfields-model",
        version=FORMAT_VERSION,
        network=file.stored(contents.developed),
        genome=contents.genome,
        task=contents.task,
    )
    return msgspec.json.encode(model) + b"\n"


def decoded(text: str | bytes, name: object) -> Contents:
    try:
        version = msgspec.json.decode(text, type=_Heading).version
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{name} is not a whole neatfields model ({error}): give a file that "
            "`Network.save` wrote, such as a run's best.json"
        ) from None
    require_readable(name, version, FORMAT_VERSION)
    try:
        model = msgspec.json.decode(text, type=_Model)
        interface = model.restored()
        developed = file.restored(model.network, interface.inputs.size, interface.outputs.size)
        if model.genome:
            check_stored(model.genome)
    except ValueError as error:
        raise InputError(f"{name} is damaged ({error}): restore it or save it again") from None
    return Contents(developed, interface, model.genome, model.task)
