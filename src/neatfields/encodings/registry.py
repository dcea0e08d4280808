"""Every encoding, and every form of stored genome."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from msgspec.structs import asdict

from neatfields.encodings.base import Encoding
from neatfields.encodings.fields import file as fields_file
from neatfields.encodings.fields import resizing
from neatfields.encodings.fields.encoding import FieldEncoding
from neatfields.encodings.hyperneat.encoding import Decoder, HyperNeatEncoding, StoredPattern
from neatfields.encodings.neon import file as neon_file
from neatfields.encodings.neon.encoding import NeonEncoding
from neatfields.errors import InputError, require
from neatfields.presets import resolve
from neatfields.settings import Meaning, Settings
from neatfields.shapes import Interface

StoredGenome: TypeAlias = fields_file.StoredGenome | neon_file.StoredProgram | StoredPattern

_MOST_LINKS = 10**8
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
    settings_of(genome)
    if isinstance(genome, neon_file.StoredProgram):
        neon_file.check(genome)
    else:
        fields_file.restored(genome.pattern if isinstance(genome, StoredPattern) else genome)


def settings_of(genome: StoredGenome, **changes: Any) -> Settings:
    """Settings under which a genome develops as it did in its run."""
    if isinstance(genome, fields_file.StoredGenome):
        return resolve("basic", recurrent=genome.recurrent, **changes)
    return resolve(str(genome.__struct_config__.tag), **asdict(genome.recipe), **changes)


def revived(genome: StoredGenome, interface: Interface, size: int) -> Encoding[Any]:
    """An encoding whose one founder is the genome. It may have about `size` neurons and links."""
    limit = min(max(10 * size, 10**6), _MOST_LINKS)
    settings = settings_of(genome, population=2, neuron_limit=limit, connection_limit=limit)
    return encoding_for(interface, settings, 0, [genome])


def resized(genome: StoredGenome, old: Interface, new: Interface) -> Encoding[Any]:
    """An encoding whose one founder is the genome, with inputs and outputs of another size."""
    require(not isinstance(genome, neon_file.StoredProgram), resizing.NO_FIELDS)
    if isinstance(genome, fields_file.StoredGenome):
        genome = resizing.resized(genome, old, new)
    return revived(genome, new, _MOST_LINKS)


def fixed_settings(encoding: str) -> tuple[str, ...]:
    """Those that decide what network a genome stands for."""
    recipe = {"neon": neon_file.Recipe, "hyperneat": Decoder}.get(encoding, Meaning)
    return "encoding", "fields", "recurrent", "output_activation", *recipe.__struct_fields__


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
