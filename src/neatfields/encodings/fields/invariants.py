"""All that the kernels rely on in a genome, checked for a whole population at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neatfields.encodings.fields.genome import MOST_HALVINGS, Genomes, Reach, Role
from neatfields.encodings.fields.patterns import PATTERNS
from neatfields.encodings.fields.stock import KINDS
from neatfields.errors import require
from neatfields.network.activations import Activation

_ENDS = "source", "target"
_MOST = 10**8
_RANGES = {
    "id": (0, 2**62),
    "role": (0, max(Role)),
    "activation": (0, max(Activation)),
    "reach": (0, max(Reach)),
    "weight": (-1e12, 1e12),
    "halvings": (0, MOST_HALVINGS),
    "pattern": (0, len(PATTERNS) - 1),
    **dict.fromkeys(("height", "width"), (1, _MOST)),
    **dict.fromkeys(("channels", "field", "port", "source", "target"), (0, _MOST)),
    **dict.fromkeys(("focus_y", "focus_x"), (-127, 127)),
    **dict.fromkeys(("extent_y", "extent_x"), (0, 3)),
    **dict.fromkeys(("offset_y", "offset_x"), (-3, 3)),
}


def check(genomes: Genomes, recurrent: bool) -> None:
    """The genomes must lie end to end, as `stock.lined_up` lays them."""
    headers, fields, neurons, connections = genomes
    owners = [np.arange(len(headers)).repeat(headers[f"{kind}_count"]) for kind in KINDS]
    for genes, owner in zip(genomes[1:], owners, strict=True):
        for name in _RANGES.keys() & set(genes.dtype.names or ()):
            low, high = _RANGES[name]
            _require((low <= genes[name]) & (genes[name] <= high), f"a {name} is out of range")
        _require((np.diff(genes["id"]) > 0) | (np.diff(owner) > 0), "its ids are not rising")
    cells = fields["height"].astype(np.int64) * fields["width"]
    _require(cells <= _MOST, f"a field has over {_MOST:,} cells")
    internal_fields = np.bincount(owners[0], fields["role"] == Role.INTERNAL)
    _require(internal_fields > 0, "it has no internal field")

    def places(genes: NDArray[Any], name: str, owner: NDArray[Any], kind: str) -> NDArray[Any]:
        _require(genes[name] < headers[f"{kind}_count"][owner], f"it names a missing {kind}")
        return np.asarray(genes[name] + headers[f"first_{kind}"][owner])

    homes = places(neurons, "field", owners[1], "field")
    _require(np.bincount(homes, minlength=len(fields)) > 0, "a field has no neuron")
    sources, targets = (places(connections, end, owners[2], "neuron") for end in _ENDS)
    roles = fields["role"][homes]
    _require(roles[sources] != Role.OUTPUT, "a connection starts at an output")
    _require(roles[targets] >= Role.INTERNAL, "a connection ends at an input")
    internal = roles == Role.INTERNAL
    _require(internal[sources] | internal[targets], "a connection joins an input to an output")
    _check_shapes(connections, homes[sources] != homes[targets], owners[2])

    joints = np.minimum(connections["reach"], Reach.LATERAL) + 3 * targets
    joints = 49 * joints + 7 * connections["offset_y"] + connections["offset_x"]
    for name in "halvings", "patch_y", "patch_x":
        joints = 256 * joints + connections[name]
    order = np.lexsort((joints, sources))
    _require(np.diff(joints[order]) | np.diff(sources[order]), "two neurons are joined twice")
    _require(recurrent or not _has_cycle(sources, targets), "it is acyclic but has a cycle")


def _check_shapes(connections: NDArray[Any], crosses: NDArray[Any], owner: NDArray[Any]) -> None:
    _require(crosses == (connections["reach"] == Reach.GLOBAL), "a connection has the wrong reach")
    patterned = connections["pattern"] > 0
    shifted = (connections["offset_y"] | connections["offset_x"]) != 0
    _require(crosses | ~(patterned | shifted), "a connection within a field has a detector")
    extended = (connections["extent_y"] | connections["extent_x"]) != 0
    _require(patterned | ~extended, "a connection has an extent but no pattern")
    patches = np.maximum(connections["patch_y"], connections["patch_x"]).astype(np.int64)
    _require(patches >> connections["halvings"] == 0, "a connection's patch does not exist")
    _require(crosses | (connections["halvings"] == 0), "a connection within a field has a patch")
    _require(~np.isin(owner[patterned], owner[shifted]), "it has both patterns and offsets")


def _has_cycle(sources: NDArray[Any], targets: NDArray[Any]) -> bool:
    while len(sources) and not (fed := np.isin(sources, targets)).all():
        sources, targets = sources[fed], targets[fed]
    return len(sources) > 0


def _require(condition: Any, fault: str) -> None:
    require(condition, f"the genome is invalid: {fault}")
