"""Channels sampled at a steady rate, in SI."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from femload.errors import InputError


@dataclass(frozen=True, eq=False)
class Record:
    """`values` is (samples, channels), the first sample at the time `start` and one every `dt` seconds after it.

    `dimensions` names each channel's physical quantity as `io.units.SI` does ("acceleration", "force", "voltage").
    It is None where the file states no unit; such a channel's values are as the file gave them.
    `notes` is what reading or making the record involved. `simulated` is True for one from `simulate`.
    """

    name: str
    start: float
    dt: float
    channels: tuple[str, ...]
    values: NDArray[np.float64]
    dimensions: tuple[str | None, ...]
    notes: tuple[str, ...] = ()
    simulated: bool = False

    def __post_init__(self) -> None:
        if not (0 < self.dt < math.inf and math.isfinite(self.start)):
            raise InputError(f"{self.name}: give a time step above zero and a finite start time")
        if np.ndim(self.values) != 2 or not np.shape(self.values)[1] == len(self.channels) == len(self.dimensions):
            raise InputError(f"{self.name}: give one column of values and one dimension for each channel")
        if repeated := [name for name, uses in Counter(self.channels).items() if uses > 1]:
            raise InputError(f"{self.name}: two channels are named '{repeated[0]}'; rename one")

    @property
    def time(self) -> NDArray[np.float64]:
        return self.start + self.dt * np.arange(len(self.values))

    @property
    def decimals(self) -> int:
        """Those of a time that tell one sample from the next, wherever the clock started."""
        return max(0, 1 - int(np.floor(np.log10(self.dt))))

    def clock(self, time: float) -> str:
        return np.format_float_positional(time, self.decimals, trim="-")

    def index(self, channel: str) -> int:
        """The column of a channel. Letter case counts only between channels that differ in nothing else."""
        if channel in self.channels:
            return self.channels.index(channel)
        alike = [i for i, name in enumerate(self.channels) if name.casefold() == channel.casefold()]
        if len(alike) != 1:
            present = ", ".join(self.channels[:12]) + ", ..." * (len(self.channels) > 12)
            raise InputError(f"{self.name}: there is no channel '{channel}' among {present}; rename or add it")
        return alike[0]

    def select(self, channels: Sequence[str]) -> Self:
        """Just these channels, in this order."""
        columns = [self.index(channel) for channel in channels]
        dimensions = tuple(self.dimensions[i] for i in columns)
        return replace(self, channels=tuple(channels), values=self.values[:, columns], dimensions=dimensions)
