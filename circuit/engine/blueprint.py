"""A Brian2 network as plain data, so that a built program can be found and run without importing Brian2."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from circuit.errors import InputError

# The starting value of each "object.variable", in SI units. Changing one needs no rebuild.
Values = Mapping[str, ArrayLike]


@dataclass(frozen=True)
class Link:
    """A variable of another object. `index` names the integer variable that picks the element."""

    owner: str
    variable: str
    index: str = "0"


@dataclass
class Operation:
    """Statements that run every `dt` seconds, before the equations are integrated."""

    code: str
    dt: float


@dataclass
class Group:
    """A Brian2 `NeuronGroup`."""

    size: int
    equations: str
    dt: float
    threshold: str | None = None
    reset: str | None = None
    operations: list[Operation] = field(default_factory=list)
    links: dict[str, Link] = field(default_factory=dict)


@dataclass
class Connection:
    """A Brian2 `Synapses` from element `pre[k]` of `source` to element `post[k]` of `target`, with no delay.

    Synapses that carry spikes are listed in the order of `pre`.
    """

    source: str
    target: str
    pre: np.ndarray
    post: np.ndarray
    dt: float
    equations: str = ""
    on_pre: str | None = None
    operations: list[Operation] = field(default_factory=list)
    links: dict[str, Link] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.on_pre and np.any(np.diff(self.pre) < 0):
            raise InputError("Synapses that carry spikes must be sorted by `pre`.")


@dataclass
class Blueprint:
    """Named objects, which update in their order. The run lasts `duration` seconds, or until code stops it.

    Code may call `stream(label, step)`, which appends to a file unless the label is negative, and
    `report(done, total)`, which tells the caller of progress and ends the run at the total.
    """

    objects: dict[str, Group | Connection]
    duration: float
