"""Every encoding, and every form of stored genome."""

from typing import Any, TypeAlias

from neatfields.encodings.base import Encoding
from neatfields.encodings.fields import file as fields_file
from neatfields.encodings.fields.encoding import FieldEncoding
from neatfields.settings import Settings
from neatfields.shapes import Interface

StoredGenome: TypeAlias = fields_file.StoredGenome


def encoding_for(interface: Interface, settings: Settings, seed: int) -> Encoding[Any]:
    return FieldEncoding(interface, settings, seed)


def check_stored(genome: StoredGenome) -> None:
    fields_file.restored(genome)
