"""A generation's networks, to step together or one by one."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from neatfields.compiled.lanes import SINGLE
from neatfields.encodings.registry import StoredGenome
from neatfields.errors import InputError
from neatfields.model import Network
from neatfields.network.form import Networks
from neatfields.network.gauges import gauges_for, step_many
from neatfields.shapes import Interface


class Flock(Sequence[Network]):
    """Row `i` of `step` is network `i`. `flock[i]` is the same network with a state of its own."""

    def __init__(
        self,
        developed: Networks,
        interface: Interface,
        genome_of: Callable[[int], StoredGenome] | None = None,
        watching: bool = False,
    ) -> None:
        self.developed, self.interface = developed, interface
        self.gauges = gauges_for(interface, watching)
        self.watching = watching
        self._genome_of = genome_of
        self._members = np.arange(developed.network_count)
        self._starts = 2 * developed.first_row
        self._state = np.zeros(self._starts[-1], SINGLE)
        self._singles: dict[int, Network] = {}

    def step(self, observations: Any, alive: Any = None) -> Any:
        """Advance every network by one time step: (networks, *inputs) to (networks, *outputs).

        Where `alive` is false, the observation is ignored, the state stays and the outputs are 0.
        """
        mask = None if alive is None else self._mask("alive", alive)
        inputs = self.interface.inputs.flatten(observations, rows=len(self), used=mask)
        members = self._members if mask is None else np.where(mask, self._members, -1)
        outputs = self.step_rows(members, self._starts, self._state, inputs)
        return self.interface.outputs.unflatten(outputs)

    def reset(self, which: Any = None) -> None:
        """Clear the state of all networks, or of those where the mask `which` is true."""
        mask = np.ones(len(self), np.bool_) if which is None else self._mask("which", which)
        self._state["lanes"][mask.repeat(np.diff(self._starts))] = 0
        for index, network in self._singles.items():
            if mask[index]:
                network.reset()

    def step_rows(
        self,
        members: NDArray[np.int64],
        starts: NDArray[np.int64],
        state: NDArray[Any],
        inputs: NDArray[np.float32],
    ) -> NDArray[np.float32]:
        """`step` for callers that keep the state themselves. No checks; spoils `inputs`."""
        outputs = np.zeros((len(members), self.developed.output_count), np.float32)
        step_many(
            self.developed,
            self.gauges,
            members,
            starts,
            state,
            inputs.view(SINGLE),
            outputs.view(SINGLE),
        )
        return outputs

    def __len__(self) -> int:
        return len(self._members)

    @overload
    def __getitem__(self, index: int) -> Network: ...
    @overload
    def __getitem__(self, index: slice) -> list[Network]: ...
    def __getitem__(self, index: int | slice) -> Network | list[Network]:
        if isinstance(index, slice):
            return [self[one] for one in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no network {index}: the population is {len(self)}")
        index = operator.index(index) % len(self)
        if index not in self._singles:
            genome = partial(self._genome_of, index) if self._genome_of else None
            developed = self.developed.some(index, index + 1)
            self._singles[index] = Network(developed, self.interface, genome, None, self.gauges)
        return self._singles[index]

    def __repr__(self) -> str:
        inputs, outputs = self.interface.inputs.described, self.interface.outputs.described
        return f"Flock(networks={len(self)}, inputs={inputs}, outputs={outputs})"

    def _mask(self, name: str, given: Any) -> NDArray[np.bool_]:
        mask = np.asarray(given)
        if mask.shape != (len(self),) or mask.dtype != np.bool_:
            raise InputError(
                f"expected {name} as {len(self)} booleans, got shape {mask.shape} of {mask.dtype}"
            )
        return mask
