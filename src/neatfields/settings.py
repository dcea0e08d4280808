"""Every setting, defined once: its type, its range, its meaning and the papers' value.

A setting is a keyword of `evolve`, a key of a TOML file and a `--set`, all under the same name.
"""

import math
from typing import Annotated, Any, Literal, Self, TypeAlias

import msgspec
from msgspec import Meta

from neatfields.errors import InputError

Probability: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Amount: TypeAlias = Annotated[float, Meta(ge=0, le=1e6)]
Positive: TypeAlias = Annotated[float, Meta(gt=0)]
Count: TypeAlias = Annotated[int, Meta(ge=1, le=10**15)]
Seed: TypeAlias = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Limit: TypeAlias = Annotated[int, Meta(ge=1, le=10**8)]
Side: TypeAlias = Annotated[int, Meta(ge=1, le=10_000)]
Size: TypeAlias = tuple[Side, Side]
ActivationName: TypeAlias = Literal[
    "tanh", "identity", "sigmoid", "relu", "sine", "gaussian", "absolute", "clamp"
]

DESIGNED_PATTERNS = (1, 2, 3, 4, 5, 6, 7, 8, 13, 14)
GENE_MUTATIONS = (
    "key_substitution_chance",
    "gene_deletion_chance",
    "volume_increase_chance",
    "volume_decrease_chance",
)
DEFAULT_GENERATIONS = 1000
DEFAULT_LINEAGE_EVALUATIONS = 200_000
LEAST_LINEAGE = 3  # Its centre, and a mirrored pair.
LIMITS = ("generations", "evaluations", "seconds")
STOPS = (*LIMITS, "keep_going")


def about(description: str) -> Meta:
    return Meta(description=description)


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The defaults are those of Inden et al. 2012, with every optional design pattern off."""

    # The run
    seed: Annotated[Seed | None, about("Fixes the whole run. Drawn afresh if unset.")] = None
    population: Annotated[int, Meta(ge=2, le=10**7), about("Networks in each generation.")] = 150
    generations: Annotated[
        Count | None, about("Stop after this many. With no limit: 1,000, or more for lineages.")
    ] = None
    evaluations: Annotated[Count | None, about("Stop once this many have been spent.")] = None
    seconds: Annotated[Positive | None, about("Stop after this much time of evolution.")] = None
    goal: Annotated[float | None, about("The fitness that solves the task. Its own if unset.")] = (
        None
    )
    minimize: Annotated[bool, about("Take a lower fitness as better.")] = False
    keep_going: Annotated[bool, about("Do not stop when the task is solved.")] = False
    workers: Annotated[
        Annotated[int, Meta(ge=1, le=1024)] | None,
        about("Threads, or processes for Python code. If unset, all cores where that is safe."),
    ] = None

    compress: Annotated[
        bool, about("Reward shorter genomes, and go on when solved. Needs some deletion.")
    ] = False
    effects_above: Annotated[
        float | None, about("Tally each operator's effects on parents of at least this fitness.")
    ] = None

    # Networks
    encoding: Annotated[
        Literal["fields", "neon", "hyperneat"], about("How genomes describe networks.")
    ] = "fields"
    activations: Annotated[
        tuple[ActivationName, ...],
        Meta(min_length=1, max_length=8),
        about("New neurons take one of these at random."),
    ] = ("tanh",)
    output_activation: Annotated[ActivationName, about("What the outputs apply.")] = "tanh"
    scale_inputs: Annotated[
        bool, about("Scale down the inputs of your own code that the first generation finds large.")
    ] = False
    initial_inputs: Annotated[
        Limit | None,
        about("A sparse start: each first neuron reads this many channels. All if unset."),
    ] = None
    initial_fields: Annotated[
        int, Meta(ge=1, le=100), about("Internal fields in the ancestor.")
    ] = 1
    initial_size: Annotated[Size, about("Their height and width.")] = (1, 1)
    fields: Annotated[
        bool, about("See inputs and outputs as fields. If false, every cell is its own channel.")
    ] = True
    recurrent: Annotated[
        bool, about("Allow cycles. If false, networks are acyclic and answer in one step.")
    ] = True
    neuron_limit: Annotated[
        Limit | None, about("Most neurons in a network: 10,000, or more for large inputs.")
    ] = None
    connection_limit: Annotated[
        Limit | None, about("Most connections in a network: 100,000, or more for large inputs.")
    ] = None

    # Weights
    weight_limit: Annotated[Positive, Meta(le=1e6), about("No weight is larger than this.")] = 3.0
    weight_share: Annotated[
        Probability, about("The chance of each connection to be part of a weight mutation.")
    ] = 0.4
    weight_step: Annotated[Amount, about("The standard deviation of a perturbation.")] = 0.18
    weight_reset_chance: Annotated[
        Probability, about("The chance that a weight mutation draws new weights instead.")
    ] = 0.15
    initial_weights: Annotated[
        Probability, about("The part of the weights' range that the first generation draws from.")
    ] = 1.0

    # Structure. A child gets one operator, and weight mutation takes what these rates leave.
    connect_rate: Annotated[Probability, about("Connect two neurons of an element.")] = 0.02
    split_rate: Annotated[Probability, about("Insert a neuron into a connection.")] = 0.001
    toggle_rate: Annotated[Probability, about("Switch a connection on or off.")] = 0.01
    enable_rate: Annotated[Probability, about("Switch a disabled connection on.")] = 0.01
    double_field_rate: Annotated[Probability, about("Double a field along one axis.")] = 0.001
    resize_field_rate: Annotated[
        Probability, about("Resize a field towards the largest that it is connected to.")
    ] = 0.005
    global_connect_rate: Annotated[Probability, about("Connect two fields.")] = 0.01
    insert_field_rate: Annotated[
        Probability, about("Insert a new field into a global connection.")
    ] = 0.0005
    parallel_duplicate_rate: Annotated[Probability, about("Copy a field beside itself.")] = 0.0005
    serial_duplicate_rate: Annotated[Probability, about("Copy a field after itself.")] = 0.0005
    lateral_connect_rate: Annotated[
        Probability, about("Connect a neuron to one in the neighbouring elements.")
    ] = 0.0
    focus_rate: Annotated[Probability, about("Give a connection a focal area.")] = 0.0
    detector_rate: Annotated[Probability, about("Draw a global connection's detector anew.")] = 0.0
    delete_connection_rate: Annotated[Probability, about("Delete a connection.")] = 0.0
    delete_neuron_rate: Annotated[Probability, about("Delete a neuron and its connections.")] = 0.0
    crossover_chance: Annotated[
        Probability,
        about("The chance that a child mixes two parents' weights before its operator."),
    ] = 0.0
    full_resize_chance: Annotated[
        Probability, about("The chance that a resize goes all the way to the largest size.")
    ] = 0.5
    random_factor_chance: Annotated[
        Probability, about("The chance that a new connection is dehomogenised at random.")
    ] = 0.0

    all_to_all_chance: Annotated[
        Probability, about("The chance that a new lateral connection reaches the whole field.")
    ] = 0.0
    detectors: Annotated[
        Literal["none", "designed", "random", "offset", "offset-set"],
        about("How global connections detect local features."),
    ] = "none"
    patterns: Annotated[
        Annotated[tuple[Annotated[int, Meta(ge=1, le=16)], ...], Meta(min_length=1, max_length=16)]
        | None,
        about(
            "The patterns to choose from. If unset, designed ones 1 to 4 or random ones 1 to 10."
        ),
    ] = None
    extent_chances: Annotated[
        tuple[Amount, Amount, Amount, Amount],
        about("The odds that a detector reaches 0, 1, 2 or 3 cells along an axis."),
    ] = (0.5, 0.5, 0.0, 0.0)

    # NEON. Its operations have the rates above. A child gets one mutation: insertion, or these.
    self_connect_rate: Annotated[Probability, about("Connect a neuron to itself.")] = 0.0
    key_substitution_chance: Annotated[Probability, about("Give a gene a new key.")] = 0.0
    gene_deletion_chance: Annotated[Probability, about("Delete a gene.")] = 0.0
    volume_increase_chance: Annotated[Probability, about("Let a gene read one operation more.")] = (
        0.0
    )
    volume_decrease_chance: Annotated[Probability, about("Let a gene read one operation less.")] = (
        0.0
    )
    insert_within_chance: Annotated[
        Probability, about("The chance that a new gene goes within the sequence, not at its end.")
    ] = 0.0
    first_volume: Annotated[
        int, Meta(ge=1, le=1000), about("Operations in each genome of the first generation.")
    ] = 1

    # HyperNEAT
    substrate: Annotated[
        Literal["line", "sheets"] | None,
        about("Where neurons lie. If unset, on sheets for a task with fields, and else on a line."),
    ] = None
    hidden_neurons: Annotated[
        Annotated[int, Meta(ge=0, le=1000)] | None,
        about("Neurons on the line beside the outputs. The task's suggestion if unset."),
    ] = None
    hidden_sheets: Annotated[
        tuple[Size, ...], Meta(max_length=16), about("Sheets between the inputs and the outputs.")
    ] = ()
    recurrent_pattern: Annotated[bool, about("Allow cycles in the pattern network.")] = False

    # Speciation and selection
    selection: Annotated[
        Literal["species", "rank", "tournament", "lineages"],
        about("How the next generation is made."),
    ] = "species"
    elites: Annotated[
        int,
        Meta(ge=0, le=10**7),
        about("Kept unchanged by rank and tournament selection, up to half."),
    ] = 10
    tournament_size: Annotated[int, Meta(ge=1, le=100), about("Rivals for each child.")] = 2
    threshold: Annotated[Amount, about("The first distance that parts two species.")] = 4.0
    threshold_step: Annotated[
        Amount, about("How far the threshold moves in a generation, and its floor.")
    ] = 0.3
    species_range: Annotated[
        tuple[Count, Count] | None,
        about("The fewest and most species wanted. If unset, it follows the population."),
    ] = None
    neuron_distance: Annotated[Amount, about("Distance for each unmatched neuron.")] = 0.0
    connection_distance: Annotated[Amount, about("Distance for each unmatched connection.")] = 1.0
    weight_distance: Annotated[Amount, about("Distance for the mean weight difference.")] = 1.0
    field_distance: Annotated[Amount, about("Distance for each unmatched field.")] = 1.0
    size_distance: Annotated[Amount, about("Distance for the log of a size difference.")] = 1.0
    shares: Annotated[
        Literal["fitness", "rank"],
        about("A species' offspring follow the mean of its members' fitness, or of their ranks."),
    ] = "fitness"
    survival: Annotated[Probability, about("The best part of a species that may breed.")] = 0.4
    elite_above: Annotated[
        int, Meta(ge=0, le=10**7), about("A species with more offspring keeps its best unchanged.")
    ] = 5
    stagnation: Annotated[
        Count, about("Generations without a gain, after which a species' share falls to 1%.")
    ] = 200

    def __post_init__(self) -> None:
        for name in _UNUSED_BY[self.encoding]:
            if getattr(self, name) not in (0, _USUAL[name] if name not in RATES else 0):
                raise InputError(
                    f"the encoding {self.encoding!r} has no use for {name!r}: leave it out, "
                    "or choose another preset"
                )
        if self.selection == "lineages":
            self._check_for_lineages()
        rates = {name: getattr(self, name) for name in RATES}
        if (total := sum(rates.values())) > 1 + 1e-9:
            largest = max(rates, key=rates.__getitem__)
            raise InputError(f"the operators' rates add up to {total:g}, over 1: lower {largest!r}")
        if (total := sum(getattr(self, name) for name in GENE_MUTATIONS)) > 1 + 1e-9:
            raise InputError(f"{', '.join(GENE_MUTATIONS)} add up to {total:g}, over 1: lower one")
        deletion = self.delete_connection_rate + self.delete_neuron_rate
        if self.compress and not (
            self.gene_deletion_chance if self.encoding == "neon" else deletion
        ):
            raise InputError(
                "'compress' needs genes that can be deleted: use the preset 'neon-dl2'"
            )
        if sum(self.extent_chances) == 0:
            raise InputError("setting 'extent_chances' cannot be all zero: raise one")
        if self.detectors == "designed" and not set(self.patterns or ()) <= set(DESIGNED_PATTERNS):
            raise InputError(
                f"setting 'patterns' cannot be {self.patterns}: choose from {DESIGNED_PATTERNS}"
            )
        if self.species_range and self.species_range[0] > self.species_range[1]:
            raise InputError(
                f"setting 'species_range' cannot be {self.species_range}: put the fewest first"
            )

    def _check_for_lineages(self) -> None:
        if self.population < LEAST_LINEAGE:
            raise InputError(f"lineages need a population of at least {LEAST_LINEAGE}: raise it")
        for name, usual in _UNUSED_BY_LINEAGES.items():
            value = getattr(self, name)
            if value != usual and not (name in RATES and value == 0):
                raise InputError(
                    f"lineages, the selection of the preset 'default', have no use for {name!r}: "
                    "leave it out, or choose one of the papers' presets, such as 'lc-f'"
                )


RATES = [name for name in Settings.__struct_fields__ if name.endswith("_rate")]

_NEON_OPERATIONS = {"connect_rate", "self_connect_rate", "split_rate", "toggle_rate", "enable_rate"}
_NEON_ONLY = ["self_connect_rate", *GENE_MUTATIONS, "insert_within_chance", "first_volume"]
_HYPERNEAT_ONLY = ["substrate", "hidden_neurons", "hidden_sheets", "recurrent_pattern"]
_UNUSED_BY = {
    "fields": _NEON_ONLY + _HYPERNEAT_ONLY,
    "hyperneat": _NEON_ONLY,
    "neon": [
        *(name for name in RATES if name not in _NEON_OPERATIONS),
        *("crossover_chance", "initial_inputs", "random_factor_chance", *_HYPERNEAT_ONLY),
        *("initial_fields", "initial_size", "all_to_all_chance", "detectors", "patterns"),
    ],
}
_USED_BY_LINEAGES = {
    *("seed", "population", *STOPS, "goal", "minimize", "workers", "selection"),
    *("activations", "output_activation", "scale_inputs", "initial_inputs", "fields", "recurrent"),
    *("neuron_limit", "connection_limit", "weight_limit"),
}
_USUAL = dict(zip(Settings.__struct_fields__, Settings.__struct_defaults__, strict=True))
_UNUSED_BY_LINEAGES = {name: _USUAL[name] for name in _USUAL if name not in _USED_BY_LINEAGES}


def limits_of(settings: Settings) -> list[float]:
    """In the order of `LIMITS`, and infinite where there is none."""
    limits = [getattr(settings, name) or math.inf for name in LIMITS]
    if min(limits) < math.inf:
        return limits
    # Lineages have small generations, and many of them.
    needed = DEFAULT_LINEAGE_EVALUATIONS // settings.population * (settings.selection == "lineages")
    return [max(DEFAULT_GENERATIONS, needed), math.inf, math.inf]


class Meaning(msgspec.Struct, forbid_unknown_fields=True):
    """Those settings that decide what network a genome stands for, and so are stored with it."""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(*(getattr(settings, name) for name in cls.__struct_fields__))


def descriptions(structure: type[msgspec.Struct]) -> dict[str, str]:
    """What `about` says of each field."""
    fields = [field for field in msgspec.structs.fields(structure) if field.type is not Any]
    return {field.name: field.type.__metadata__[-1].description for field in fields}
