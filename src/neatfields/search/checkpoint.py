"""A checkpoint file: MessagePack, data only, with a version and a checksum."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from neatfields.errors import InputError
from neatfields.files import read_bytes, require_readable, write_whole
from neatfields.model_file import StoredInterface, TaskNote
from neatfields.search.history import Generation
from neatfields.tables import Tables

FORMAT_VERSION = 1
MOST_BYTES = 2**32 - 1
CHECKPOINT = "checkpoint.msgpack"

Tally = Annotated[int, Meta(ge=0, le=2**62)]
Finite = Annotated[float, Meta(ge=-1.7976931348623157e308, le=1.7976931348623157e308)]


class StoredChampion(msgspec.Struct, forbid_unknown_fields=True):
    model: bytes
    fitness: Finite
    solves: bool
    merit: Finite
    generation: Tally


class StoredRun(msgspec.Struct, forbid_unknown_fields=True):
    """What `evolve` knows and a `Search` does not."""

    task_name: str
    task: TaskNote  # Its source is empty if the task was an object.
    birthmark: str  # Of the folder. See `RunFolder.birthmark`.


class Checkpoint(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    preset: str
    settings: dict[str, Any]
    interface: StoredInterface
    hidden_neurons: Annotated[int, Meta(ge=0, le=1000)]
    generation: Tally
    start: list[bytes]  # Before the first generation: the models that it is made from.
    brood: Tables
    next_id: Tally
    fitness: bytes
    selection: Tables
    champion: StoredChampion | None
    calibrating: bool
    worthless_length: Tally
    effects: bytes
    history: list[Generation]
    asked: Tables | None = None  # Between ask and tell: the range of the inputs seen so far.
    run: StoredRun | None = None


class _Envelope(msgspec.Struct):
    format: Literal["neatfields-checkpoint"]
    version: int
    crc32: int
    content: msgspec.Raw


def write(path: Path, checkpoint: Checkpoint) -> None:
    content = msgspec.msgpack.encode(checkpoint)
    envelope = _Envelope(
        "neatfields-checkpoint", FORMAT_VERSION, zlib.crc32(content), msgspec.Raw(content)
    )
    write_whole(path, msgspec.msgpack.encode(envelope), MOST_BYTES)


def read(path: Path) -> Checkpoint:
    data = read_bytes(path, MOST_BYTES)
    try:
        envelope = msgspec.msgpack.decode(data, type=_Envelope)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not a whole neatfields checkpoint ({error}): give a file that a run or "
            "`Search.save` wrote"
        ) from None
    require_readable(path, envelope.version, FORMAT_VERSION)
    with blamed_on(path):
        if zlib.crc32(envelope.content) != envelope.crc32:
            raise InputError("its checksum is wrong")
        return msgspec.msgpack.decode(envelope.content, type=Checkpoint)


def located(path: Path) -> Path:
    """The file, given it or a run's folder."""
    return path / CHECKPOINT if path.is_dir() else path


@contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged ({error}): restore it from a copy") from None
