"""Every encoding, and every form of stored genome."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from neatfields.encodings.base import Encoding
from neatfields.encodings.fields import file as fields_file
from neatfields.encodings.fields.encoding import FieldEncoding
from neatfields.encodings.hyperneat.encoding import HyperNeatEncoding, StoredPattern
from neatfields.encodings.neon import file as neon_file
from neatfields.encodings.neon.encoding import NeonEncoding
from neatfields.errors import InputError
from neatfields.settings import Settings
from neatfields.shapes import Interface

StoredGenome: TypeAlias = fields_file.StoredGenome | neon_file.StoredProgram | StoredPattern

_ENCODINGS: dict[str, Any] = {
    "fields": FieldEncoding,
    "neon": NeonEncoding,
    "hyperneat": HyperNeatEncoding,
}


def encoding_for(
    interface: Interface, settings: Settings, seed: int, start: Sequence[StoredGenome] = ()
) -> Encoding[Any]:
    if len(start) > settings.population:
        raise InputError(f"there are {len(start)} champions to start from: raise the population")
    for genome in start:
        if (own := genome.__struct_config__.tag) != settings.encoding:
            raise InputError(
                f"the champion to start from has the encoding {own!r}, and the preset "
                f"{settings.encoding!r}: give a preset of its encoding"
            )
    encoding: Encoding[Any] = _ENCODINGS[settings.encoding](interface, settings, seed, start)
    return encoding


def check_stored(genome: StoredGenome) -> None:
    if isinstance(genome, neon_file.StoredProgram):
        neon_file.check(genome)
    else:
        fields_file.restored(genome.pattern if isinstance(genome, StoredPattern) else genome)


def genome_measures(genome: StoredGenome, neurons: int) -> dict[str, float]:
    """What Inden (2008) reports of a solution whose network has so many neurons."""
    if not isinstance(genome, neon_file.StoredProgram):
        return {}
    volumes = [gene.volume for gene in genome.genes[1:]] or [0]
    return {
        "genes": len(genome.genes),
        "mean_volume": sum(volumes) / len(volumes),
        "largest_volume": max(volumes),
        "hidden_neurons": neurons - genome.outputs,
    }
