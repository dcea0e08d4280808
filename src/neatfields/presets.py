"""Named sets of settings: the papers' configurations, and our own."""

from typing import Any, NamedTuple

from neatfields.settings import GENE_MUTATIONS, Settings
from neatfields.validation import checked, look_up


class Preset(NamedTuple):
    summary: str
    changes: dict[str, Any]


_NEAT = {
    "fields": False,
    "double_field_rate": 0.0,
    "resize_field_rate": 0.0,
    "insert_field_rate": 0.0,
    "parallel_duplicate_rate": 0.0,
    "serial_duplicate_rate": 0.0,
}
_LC = {"lateral_connect_rate": 0.02}
_LC_F = _LC | {"focus_rate": 0.03}
_RANDOM = {"random_factor_chance": 0.25}
_DETECTING = _LC_F | {"detector_rate": 0.02}
_HYPERNEAT = {"encoding": "hyperneat", "activations": ("tanh", "sine", "gaussian", "absolute")}
_NEON = _NEAT | {
    "encoding": "neon",
    "connect_rate": 0.05,
    "self_connect_rate": 0.005,
    "global_connect_rate": 0.0,
    "weight_reset_chance": 10 / 92.4,  # 10% of all operations, beside 82.4% perturbations.
    "weight_step": 0.24,
}
_DL1 = _NEON | {"population": 1000}
# The paper's rates of deletion and volume increase are lost. Ours; see docs/readings.md.
_DL2 = _DL1 | dict(zip(GENE_MUTATIONS, (0.05, 0.3, 0.3, 0.05), strict=True))
_DL3 = _DL1 | dict(zip(GENE_MUTATIONS, (0.1, 0.15, 0.2, 0.05), strict=True))
_UNSPECIATED = _DL1 | {"first_volume": 100}  # The paper only calls their start more diverse.
_DEFAULT = {
    "selection": "lineages",
    "population": 24,
    "weight_limit": 1000.0,
    "scale_inputs": True,
    "initial_inputs": 1000,
}

PRESETS = {
    "default": Preset("Ours: for any task, whatever the scale of its fitness", _DEFAULT),
    "neat": Preset("NEATfields reduced to NEAT: one field of one element", _NEAT),
    "basic": Preset("NEATfields with none of the optional design patterns", {}),
    "lc": Preset("basic, with lateral connections", _LC),
    "lc-f": Preset("lc, with focal areas", _LC_F),
    "lc-r": Preset("lc, with random dehomogenisation", _LC | _RANDOM),
    "lc-fr": Preset("lc, with focal areas and random dehomogenisation", _LC_F | _RANDOM),
    "lfd1": Preset("lc-f, with designed feature detectors", _DETECTING | {"detectors": "designed"}),
    "lfd2": Preset("lc-f, with random feature detectors", _DETECTING | {"detectors": "random"}),
    "lfd3": Preset("lc-f, with single offset connections", _DETECTING | {"detectors": "offset"}),
    "lfd4": Preset(
        "lc-f, with sets of offset connections", _DETECTING | {"detectors": "offset-set"}
    ),
    "lfd5": Preset("lc-f, with all-to-all lateral connections", _LC_F | {"all_to_all_chance": 0.5}),
    "hyperneat": Preset("HyperNEAT, with an acyclic pattern network", _NEAT | _HYPERNEAT),
    "hyperneat-recurrent": Preset(
        "HyperNEAT, with cycles in the pattern network",
        _NEAT | _HYPERNEAT | {"recurrent_pattern": True},
    ),
    "neon": Preset("NEON as a direct encoding: each child gains one operation at the end", _NEON),
    "neon-dl1": Preset("neon, with a population of 1,000", _DL1),
    "neon-dl2": Preset("neon-dl1, with many deletions and changes of volume: short genomes", _DL2),
    "neon-dl3": Preset("neon-dl1, with some deletions, substitutions and changes of volume", _DL3),
    "neon-dl4": Preset(
        "neon-dl1, with 20% of insertions within the sequence", _DL1 | {"insert_within_chance": 0.2}
    ),
    "neon-dl5": Preset(
        "neon-dl1, with 40% of insertions within the sequence", _DL1 | {"insert_within_chance": 0.4}
    ),
    "neon-rank": Preset("neon-dl1, with rank selection", _UNSPECIATED | {"selection": "rank"}),
    "neon-tournament": Preset(
        "neon-dl1, with tournament selection", _UNSPECIATED | {"selection": "tournament"}
    ),
}


def resolve(preset: str = "default", /, **changes: Any) -> Settings:
    """A preset's settings, with some changed."""
    values = look_up("preset", preset, PRESETS).changes | changes
    return Settings(**checked("setting", values, Settings))
