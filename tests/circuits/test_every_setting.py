"""Each parameter and each target of a manipulation changes the output, or is refused with the reason.

The lists come from the parameters' classes and from the wiring, so new ones are covered as they are added.
"""

from contextlib import suppress
from functools import cache
from itertools import cycle, islice
from typing import Literal, get_args, get_origin

import numpy as np
import pytest

import circuit
from circuit.network import pathways
from circuit.references import BUILT_IN
from circuit.simulation.config import Config, resolve
from circuit.simulation.settings import SECTIONS
from tests.seeds import seeded

# Any change to the biophysical level changes its spikes, so tests/biophysical checks what each one does instead.
LEVELS = [level for level in get_args(Config.model_fields["level"].annotation) if level != "biophysical"]
CASES = [
    pytest.param(task, level, marks=pytest.mark.xdist_group(f"walk {task} {level}"))
    for task in BUILT_IN["task"]
    for level in LEVELS
    if level != "spiking" or task == "pst"  # every circuit's spiking cells are the same
]
# Most settings show in one trial. One that needs a rare event, such as a new problem, gets longer sessions.
LENGTHS = (1, 4, 16, 64, 256, 1024)
# So that a short session has a swap of the ports, and so that not every reward takes MV all the way to 0.
EVENTFUL = {"two-step": {"swap": 0.5}, "bandit": {"alpha": 0.3, "alpha_minus": 1.0}}
STRENGTHS = {"silence": 1, "stimulate": 40, "clamp": 1, "scale": 0}


def simulate(task, level, trials, **settings):
    return circuit.simulate(task, level, trials, seeded(), progress=False, **{"config": EVENTFUL.get(task)} | settings)


control = cache(simulate)


def differ(first, second):
    """In the trials, units or spikes. The stored configuration and the marks of manipulated trials do not count."""
    trials = [each.trials.filter(regex="^(?!manipulat)") for each in (first, second)]
    if not (trials[0].equals(trials[1]) and first.units.equals(second.units)):
        return True
    return not all(map(np.array_equal, first.spikes or (), second.spikes or ()))


def acts(task, level, *alternatives):
    return any(
        differ(control(task, level, n), simulate(task, level, n, **each)) for n in LENGTHS for each in alternatives
    )


def candidates(field, value):
    if get_origin(field.annotation) is Literal:
        return get_args(field.annotation)
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, tuple):
        return [(each, *value[1:]) for each in candidates(field, value[0])]
    least = [each.ge for each in field.metadata if hasattr(each, "ge")]
    if isinstance(value, int):
        return [*least, value * 4 // 5, value + 1]
    return [*(least or [0]), value / 2, value * 1.5, value * 0.8] if value else [0.3, 0.03, 7]


def other_values(task, section, name):
    """Up to two that are valid at every level, so that a refusal cannot be for their range."""
    stored, part, valid = resolve(task).model_dump(), getattr(resolve(task), section), []
    for value in candidates(type(part).model_fields[name], getattr(part, name)):
        with suppress(circuit.InputError):
            Config.parse(stored | {section: stored[section] | {name: value}}).check_runs()
            valid += [value] * (value != getattr(part, name))
    assert valid, f"{name} has no other valid value among its candidates"
    return valid[:2]


def sizes(config):
    return [pool.cells for pool in config.wiring().pools]


@pytest.mark.parametrize(("task", "level"), CASES)
def test_each_parameter_acts_or_is_refused(task, level):
    default, dead = resolve(task, level, config=EVENTFUL.get(task)), []
    for section, name in [(part, name) for part in SECTIONS for name, _ in getattr(default, part)]:
        if name.startswith("record"):  # which changes no spike: see test_signals.py
            continue
        changes = [{name: value} for value in other_values(task, section, name)]
        try:
            config = resolve(task, level, set=changes[0])
        except circuit.InputError as refusal:
            assert str(refusal).startswith(f"{name} would do nothing: ")
            # A stored configuration may hold the value, which shows that the refusal was right.
            stored = default.model_dump()
            stored[section] |= changes[0]
            assert not differ(control(task, level, 4), simulate(task, level, 4, config=stored)), name
            continue
        # Other numbers of spiking cells are another network, and need not be built to show it.
        resized = level == "spiking" and sizes(config) != sizes(default)
        if not (resized or acts(task, level, *({"set": change} for change in changes))):
            dead.append(name)
    assert dead == []


@pytest.mark.parametrize(("task", "level"), CASES)
def test_each_manipulation_acts_or_is_refused(task, level):
    wiring, dead = resolve(task).wiring(), []
    # The kinds take turns over the areas and populations, from another start at each level.
    kinds = islice(cycle(STRENGTHS), LEVELS.index(level), None)
    walk = [*zip([*wiring.cells_by("area"), *wiring.cells_by("name")], kinds, strict=False)]
    for target, kind in walk + [(name, "scale") for name in pathways.names(wiring)]:
        manipulation = {"kind": kind, "target": target, "strength": STRENGTHS[kind]}
        try:
            if not acts(task, level, {"manipulations": [manipulation]}):
                dead.append(manipulation)
        except circuit.InputError as refusal:
            reasons = ["equations have none"] if level == "equations" else ["projects nowhere", "a weight of 0"]
            assert any(reason in str(refusal) for reason in reasons), refusal
    assert dead == []


def test_every_kind_of_manipulation_is_walked():
    assert {*STRENGTHS, "drug"} == set(get_args(circuit.Manipulation.model_fields["kind"].annotation))


@pytest.mark.parametrize(("task", "level"), [case for case in CASES if "equations" not in case.values])
def test_a_sham_changes_nothing(task, level):
    """So the walks above cannot pass on a difference that any manipulation would make."""
    shams = [{"kind": "scale", "target": area, "strength": 1} for area in resolve(task).wiring().cells_by("area")]
    shams.append({"kind": "silence", "target": "VTA", "strength": 0, "share": 0.5})
    assert not differ(control(task, level, 4), simulate(task, level, 4, manipulations=shams))
