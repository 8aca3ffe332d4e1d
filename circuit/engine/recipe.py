"""How to make a Brian2 network, in a form that finds its built program without importing Brian2."""

import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from circuit.engine import cache

if TYPE_CHECKING:
    import brian2

# The starting value of each "object.variable", in SI units. Changing one needs no rebuild.
Values = Mapping[str, ArrayLike]
Edit = Callable[["brian2.Network"], object]


@dataclass(frozen=True)
class Recipe:
    """`build(structure)` returns a network of ordinary Brian2 objects, which runs for `duration` s or until it stops.

    `structure` is a dataclass of plain values and arrays. `build` may read nothing else but the code in
    `source`, which by default is its own folder.
    """

    build: Callable[[Any], "brian2.Network"]
    structure: Any
    duration: float
    source: Path | None = None

    def key(self, *more: str) -> str:
        home, engine = (
            self.source or Path(sys.modules[self.build.__module__].__file__ or "").parent,
            Path(__file__).parent,
        )
        sources = sorted([*home.rglob("*.py"), *engine.glob("*.py"), *engine.glob("templates/*")])
        structure = json.dumps(asdict(self.structure), default=lambda array: cache.key(array.tobytes()))
        return cache.key(self.build.__name__, structure, str(self.duration), *more, *map(Path.read_bytes, sources))


def assign(network: "brian2.Network", values: Values) -> None:
    for key, value in values.items():
        owner, variable = key.split(".")
        setattr(network[owner], f"{variable}_", value)
