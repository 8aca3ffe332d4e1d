"""The base of every circuit."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from circuit.agents.agent import Agent
from circuit.errors import InputError
from circuit.network.biophysical.anatomy import Anatomy
from circuit.network.pooled.calibration import calibration
from circuit.network.pooled.wiring import Wiring
from circuit.parameters import Idle, Parameters
from circuit.references import find, name_of
from circuit.tasks.task import Task, TaskLike, as_task

if TYPE_CHECKING:
    import brian2
    from matplotlib.axes import Axes

    from circuit.network.pooled.own_cells import Populations


class Circuit(Parameters):
    """Named populations that play a task. Its fields are its constants, which `set` can change.

    To add to a circuit, derive a class from it, and give it `extend`, `build`, or both. For the biophysical
    level, give it `extend_anatomy`.

    Attributes
    ----------
    follows
        The agents whose equations its synapses carry out.
    ranges
        The values of their parameters over which results/parameter_mapping shows that it does.
    presets
        Named sets of its constants. One may name the `level` that it needs.
    """

    wiring_seed: int | None = Field(None, ge=0, lt=2**32, description="draws the cells and synapses; by default, seed")
    scale: float = Field(1.0, ge=1, le=50, description="cells, as a multiple of the default; a new value builds anew")
    rate_spread: float = Field(0.6, ge=0, le=0.8, description="standard deviation of the log of cells' rates")
    flicker: float = Field(0.33, ge=0, le=0.4, description="each cell's relative change of rate within a second")
    drift: float = Field(0.13, ge=0, le=0.3, description="each cell's relative change of rate within a minute")
    input_per_logit: float | None = Field(
        None, gt=0, le=0.1, description="input to a choice pool per unit of log-odds; calibrated by default"
    )
    choice_drive: float = Field(0.22, ge=0, le=2, description="input to a choice pool while its option is on offer")
    choice_excitation: float = Field(1.5, ge=0, le=5, description="weight of a choice pool onto itself")
    choice_inhibition: float = Field(0.6, ge=0, le=5, description="weight of the shared inhibition")
    choice_noise: float = Field(0.05, ge=0, le=1, description="standard deviation of a choice pool's background input")
    choice_time_constant: float = Field(0.075, ge=0.005, le=1, description="s, of the choice pools' synapses")
    choice_threshold: float = Field(0.7, gt=0, le=1.5, description="signal at which a choice pool makes the touch")
    dopamine_rate: float = Field(12.0, ge=2, le=50, description="Hz of dopamine cells at rest, and per unit of RPE")

    title: ClassVar[str] = "circuit"
    usual_task: ClassVar[str] = "pst"
    follows: ClassVar[Sequence[type[Agent]]] = ()
    ranges: ClassVar[Mapping[str, tuple[float, float]]] = {}
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    calibrated_as: ClassVar[str] = "acc-vta-dlpfc"

    def wire(self, task: Any, model: Any, input_per_logit: float) -> Wiring:
        """The pools and their synapses, for a task and an agent's parameters."""
        raise InputError(f"{type(self).__name__} needs a method wire. To add to a circuit, derive from that circuit.")

    def extend(self, wiring: Wiring) -> None:
        """Add pools and projections. For cells that `build` will make, add a population with `own_cells=True`."""

    def build(self, network: "brian2.Network", populations: "Populations") -> None:
        """Add Brian2 objects. `populations["ACC.value"]` gives those cells, and assigning to it gives your own."""

    def anatomy(self, task: Any, model: Any) -> Anatomy:
        """The cells and connections of the biophysical level."""
        raise InputError(f"The {self.title} has no biophysical level. Use level rate or spiking.")

    def extend_anatomy(self, anatomy: Anatomy) -> None:
        """Add populations and connections at the biophysical level."""

    @classmethod
    def has_cells(cls) -> bool:
        """Whether it has a biophysical level, which misses nothing that its class adds to the pools."""

        def depth(*methods: str) -> int:
            return min(place for place, kind in enumerate(cls.__mro__) if vars(kind).keys() & methods)

        own = cls.anatomy is not Circuit.anatomy
        return own and depth("anatomy", "extend_anatomy") <= depth("wire", "extend", "build")

    def wiring(self, task: TaskLike = None, agent: Agent | None = None, level: str = "spiking") -> Any:
        """The whole `Wiring` or, at the biophysical level, the `Anatomy`.

        By default it is for the task that the circuit is known for, and that task's agent.
        """
        played = as_task(task or self.usual_task)
        agent = agent or find("agent", played.agent, Agent).parse({})
        if level == "biophysical":
            anatomy = self.anatomy(played, self.model_of(agent, played))
            if not self.has_cells():
                raise InputError(
                    f"{type(self).__name__} changes the pooled levels, and the biophysical level would miss that. "
                    "Use level rate or spiking, or give the class a method extend_anatomy."
                )
            self.extend_anatomy(anatomy)
            return anatomy
        measured = calibration()["input_per_logit"][self.calibrated_as][level]
        usual = float(np.interp(played.options, [*map(int, measured)], [*measured.values()]))
        wiring = self.wire(played, self.model_of(agent, played), self.input_per_logit or usual)
        for pool in wiring.pools:
            pool.cells = round(pool.cells * (1 if pool.own_cells else self.scale))
        self.extend(wiring)
        return wiring

    def populations(self, task: TaskLike = None, level: str = "spiking") -> pd.DataFrame:
        """A row per population, under the name that manipulations use."""
        return self.wiring(task, level=level).populations

    def plot(self, task: TaskLike = None, ax: "Axes | None" = None, level: str = "spiking") -> "Axes":
        """The populations and the pathways between them. Brian2 synapses that `build` adds are not drawn."""
        return self.wiring(task, level=level).plot(ax)

    def model_of(self, agent: Agent, task: Task) -> Any:
        """The equations that the circuit carries out for an agent. It must not ignore any of that agent."""
        model = agent.for_circuit()
        own = [getattr(type(model), name) for name in ("start", "choose", "learn")]
        # An agent that adds to its parent's equations and inherits its counterpart would lose the addition.
        mapper = next(kind for kind in type(agent).__mro__ if "for_circuit" in vars(kind))
        inherited = model is not agent and any(
            getattr(mapper, name) is not getattr(type(agent), name) for name in ("start", "choose", "learn")
        )
        if self.follows and (
            inherited or not any(own == [kind.start, kind.choose, kind.learn] for kind in self.follows)
        ):
            raise InputError(
                f"The {self.title} learns by its own synapses, and cannot carry out {name_of(agent)}. Use "
                f"--agent {name_of(self.follows[0])} or the equations level, or give the agent a method for_circuit."
            )
        for name, field in type(agent).model_fields.items() if model is not agent else ():
            if getattr(agent, name) != field.default and agent.but(**{name: field.default}).for_circuit() == model:
                raise InputError(f"{name} has no counterpart in the circuit. Leave it out, or use the equations level.")
        model = model.for_task(task)
        model.constants(task)  # refuses a task that the agent cannot play
        return model

    def ranges_at(self, level: str, model: Agent) -> Mapping[str, tuple[float, float]]:
        return self.ranges

    def check_follows(self, model: Agent, level: str) -> None:
        for name, (low, high) in self.ranges_at(level, model).items():
            if not low <= np.min(value := getattr(model, name)) <= np.max(value) <= high:
                raise InputError(
                    f"The circuit is calibrated for {name} from {low} to {high}, not {value}. "
                    "Choose a value in that range, or use the equations level."
                    if low < high
                    else f"The {level} level cannot follow {name}, which stays at {low}. Use another level."
                )

    def idle(self, level: str, recorded: bool) -> dict[str, Idle]:
        if level == "biophysical":
            pooled = Idle("it is a constant of the pooled levels. Use level rate or spiking, or leave it out.")
            return super().idle(level, recorded) | dict.fromkeys(Circuit.model_fields.keys() - {"wiring_seed"}, pooled)
        unseen = Idle("no unit is recorded. Raise units, or leave it out.")
        watched = recorded or level != "rate" or self.builds
        return super().idle(level, recorded) | dict.fromkeys(
            () if watched else ("wiring_seed", "rate_spread", "flicker", "drift"), unseen
        )

    @property
    def builds(self) -> bool:
        """Whether it adds Brian2 objects."""
        return type(self).build is not Circuit.build

    def _repr_html_(self) -> str:
        from circuit.page.notebook import card

        fields = type(self).model_fields
        constants = pd.DataFrame(
            [(name, str(value), fields[name].description or "") for name, value in self],
            columns=["name", "value", "meaning"],
        )
        return card(name_of(self), tables={"Populations": self.populations(), "Constants": constants})
