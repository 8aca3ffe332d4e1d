"""The animals of a cohort: each has its own parameters and wiring, and keeps them from session to session."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from scipy.special import expit, logit

from circuit.agents.agent import Agent
from circuit.errors import InputError, unknown
from circuit.simulation.config import Config
from circuit.simulation.idle import without_idle

WIDEST = 1.5  # standard deviation of the log-odds of a value's place in its range
TRIES = 200


def varying(config: Config, names: Sequence[str] | None) -> dict[str, tuple[float, float]]:
    """The parameters in which animals differ, with their ranges. By default: all that act and are not at a bound."""
    model = config.model
    ranges = {name: bounds for name, _ in model if (bounds := _bounds(model, name))}
    inside = {name: (low, high) for name, (low, high) in ranges.items() if _can_vary(config, name, low, high)}
    for name in names or ():
        if name not in ranges:
            raise unknown("parameter that can vary", name, inside)
        if name not in inside:
            raise InputError(f"{name} cannot vary: it is 0, at a bound or without effect. Set it too, or leave it out.")
    return inside if names is None else {name: inside[name] for name in names}


def animal(config: Config, number: int, ranges: dict[str, tuple[float, float]], spread: float) -> Config:
    """The median animal has the configuration's values. A draw that the circuit cannot follow is made again."""
    rng = np.random.default_rng([config.seed, number])
    network = (
        config.network.but(wiring_seed=int(rng.integers(2**32))) if config.level != "equations" else config.network
    )
    for _ in range(TRIES):
        drawn = {
            name: _moved(getattr(config.model, name), *bounds, spread, rng.normal()) for name, bounds in ranges.items()
        }
        try:
            own = config.model_copy(update={"model": config.model.but(**drawn), "network": network})
            own.check_runs()
            return own
        except InputError as error:
            refusal = error
    raise InputError(f"The animals' parameters cannot vary so: {refusal} Lower spread, or name fewer with vary.")


def session_of(own: Config, number: int, session: int, group: str) -> Config:
    """A new session has new trials, new noise, and a new placement of the electrodes."""
    seed = np.random.default_rng([own.seed, number, session, crc32(group.encode())]).integers(2**32)
    probe = own.recording.but(placement=session - 1) if own.level != "equations" else own.recording
    return own.model_copy(update={"seed": int(seed), "recording": probe})


def _bounds(model: Agent, name: str) -> tuple[float, float] | None:
    if name in model.ranges:
        return model.ranges[name].low, model.ranges[name].high
    if model.ranges or not isinstance(getattr(model, name), float):
        return None
    limits = type(model).model_fields[name].metadata
    low, high = (
        [getattr(each, end) for each in limits for end in ends if hasattr(each, end)]
        for ends in (("ge", "gt"), ("le", "lt"))
    )
    return (low[0], high[0]) if low and high else None


def _can_vary(config: Config, name: str, low: float, high: float) -> bool:
    value = np.asarray(getattr(config.model, name), float)
    if not ((low < value) & (value < high) & (value != 0)).all():
        return False
    nudged = config.model_copy(update={"model": config.model.but(**{name: (0.99 * value).tolist()})})
    return without_idle(nudged).model != without_idle(config).model


def _moved(value: float | tuple[float, ...], low: float, high: float, spread: float, score: float) -> object:
    """A normal draw on the log-odds of the value's place in its range, scaled so that it moves by about `spread`."""
    place = (np.asarray(value) - low) / (high - low)
    size = np.minimum(spread * np.abs(value) / ((high - low) * place * (1 - place)), WIDEST)
    return np.round(low + (high - low) * expit(logit(place) + size * score), 6).tolist()
