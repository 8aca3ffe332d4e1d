"""`circuit.power`: the units and trials that a real experiment needs."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, get_args

import numpy as np
import pandas as pd
from pydantic import Field

from circuit.analysis.finding import FindingLike, find_findings
from circuit.analysis.power import detection_rates, experiments
from circuit.analysis.rivals import signatures
from circuit.analysis.units.plan import unit_plan
from circuit.commands.parallel import simulate_each
from circuit.commands.power_result import Power
from circuit.errors import InputError, unknown
from circuit.network.biophysical.areas.mechanisms import Mechanism
from circuit.outputs import check_writable
from circuit.parameters import Parameters
from circuit.recording.recording import Recording
from circuit.simulation.config import Config, build, resolve
from circuit.simulation.idle import refuse_ignored
from circuit.simulation.settings import AgentLike, CircuitLike, ConfigSource, Settings
from circuit.tasks.task import TaskLike


class _Sizes(Parameters):
    units: tuple[Annotated[int, Field(ge=5)], ...] = Field((10, 20, 40, 80, 160), min_length=1, max_length=20)
    trials: tuple[Annotated[int, Field(ge=50)], ...] = Field((250, 500, 1000, 2000, 4000), min_length=1, max_length=20)
    sessions: int = Field(4, ge=1, le=1000)


def power(
    units: Sequence[int] | None = None,
    trials: Sequence[int] | None = None,
    sessions: int | None = None,
    seed: int | None = None,
    *,
    task: TaskLike = None,
    agent: AgentLike = None,
    circuit: CircuitLike = None,
    analyses: FindingLike | Iterable[FindingLike] = (),
    mechanisms: str | Sequence[str] = (),
    area: str | None = None,
    level: str | None = None,
    preset: str | None = None,
    config: ConfigSource = None,
    set: Mapping[str, Any] | None = None,
    out: str | os.PathLike | None = None,
    progress: bool | None = None,
) -> Power:
    """Estimate the power of a task's tests, or of your own, by simulating the circuit.

    Long sessions are simulated on all cores, and each is cut into experiments of every size. In the problem-solving
    task the tests are for the selectivity rise and gain modulation, and they are also made with MV clamped.

    Parameters
    ----------
    units
        Counts of units, recorded together and taken without regard to their tuning. By default 10 to 160.
    trials
        Lengths of a session. By default 250 to 4,000.
    sessions
        How many of the greatest size to simulate in each condition. By default 4; more narrow the intervals.
    seed
        Gives each session's own seed.
    analyses, area
        `Finding` classes to test in place of the task's own, and the area whose units they get.
    mechanisms
        Two or more of the biophysical circuit's, or "all". The tests are then those that tell each pair apart, and the
        result also has their `confusion`.
    task, agent, circuit, level, preset, config, set
        As for `simulate`, but the level is "rate" by default, or "biophysical" with mechanisms.
    out
        A folder for `power.csv`, `needed.csv`, `report.html` and `figures/`.
    progress
        Whether to show progress. By default only long runs do.
    """
    given = {"units": units, "trials": trials, "sessions": sessions}
    sizes = _Sizes.parse({name: value for name, value in given.items() if value is not None})
    asked = Settings.read(task, level, None, seed, agent=agent, circuit=circuit, preset=preset, config=config, set=set)
    own = {kind.name.replace("_", " "): kind for kind in find_findings(analyses)}
    settings, area = _settings(asked, sizes, area, own, "biophysical" if mechanisms else "rate")
    plan = unit_plan(settings.protocol)
    rivals = _rivals(mechanisms, settings, asked, sizes, own) if mechanisms else []
    control = {} if own or rivals else plan.power_control(settings.model)
    if taken := [name for name in control if getattr(settings.model, name) is not None]:
        raise InputError(f"power compares the circuit with a control, so it sets {taken[0]} itself. Leave it out.")
    if out is not None:
        check_writable(
            os.fspath(out), folder=True, inputs=[config], writes=["power.csv", "needed.csv", "settings.json"]
        )
    arms = [{"mechanism": name} for name in rivals] or ([{}, control] if control else [{}])
    seeds = np.random.SeedSequence(settings.seed).generate_state(len(arms) * sizes.sessions).tolist()
    runs = [
        resolve(config=settings, seed=each, set=arm) for each, arm in zip(seeds, arms * sizes.sessions, strict=True)
    ]
    cut = (
        partial(signatures, signer=plan.signer)
        if rivals and plan.signer
        else partial(experiments, tests=own or plan.power_tests)
    )
    outcomes = simulate_each(runs, partial(_experiments, cut=cut, sizes=sizes, area=area), progress)
    if rivals:
        labelled = [
            each.assign(rival=rivals[place % len(rivals)], session=place // len(rivals))
            for place, each in enumerate(outcomes)
        ]
        result = Power.of_rivals(pd.concat(labelled, ignore_index=True), settings, area)
    else:
        table = detection_rates(outcomes[:: len(arms)]).rename(columns={"rate": "power"})
        table["clamped"] = detection_rates(outcomes[1::2])["rate"] if control else np.nan
        result = Power(table, settings, sizes.sessions, area)
    if out is not None:
        result.write(out)
    return result


def _rivals(
    mechanisms: str | Sequence[str], config: Config, asked: Settings, sizes: _Sizes, own_tests: object
) -> list[str]:
    given = mechanisms.split(",") if isinstance(mechanisms, str) else mechanisms
    names = list(dict.fromkeys(filter(None, (name.strip().lower() for name in given))))
    names = list(get_args(Mechanism)) if names == ["all"] else names
    if len(names) < 2 or sizes.sessions < 2:
        raise InputError("Telling mechanisms apart needs two or more of them, and two or more sessions of each.")
    if own_tests or "mechanism" in asked.stated():
        raise InputError("With mechanisms, power sets the mechanism and the tests itself. Leave those out.")
    if not unit_plan(config.protocol).signer:
        raise InputError(f"The {config.protocol.called} has no test of mechanisms. Use the problem-solving task.")
    for name in names:
        resolve(config=config, set={"mechanism": name})
    return names


def _settings(asked: Settings, sizes: _Sizes, area: str | None, own_tests: object, level: str) -> tuple[Config, str]:
    """With the area's name as the circuit spells it."""
    wanted = max(sizes.units)
    own = {"trials": max(sizes.trials), "units": wanted, "vta_units": wanted * ((area or "").upper() == "VTA")}
    if taken := sorted(asked.stated() & {*own}):
        raise InputError(
            f"power would override the setting {taken[0]}: it records one area, at the sizes that it is given. "
            "Leave it out, and give sizes with --units and --trials."
        )
    config = build(asked + Settings.of_table(own), {"level": level})
    if config.level == "equations":
        raise InputError("The equations level has no units to test. Use a circuit level, such as rate.")
    plan, cells = unit_plan(config.protocol), config.wiring().cells_by("area")
    areas = {name.lower(): name for name, count in cells.items() if config.recording.but(vta_units=1).kept(name, count)}
    if not (found := areas.get((area or plan.area).lower())):
        raise unknown("area", area or plan.area, areas.values())
    if found != plan.area and plan.area_is_fixed and not own_tests:
        raise InputError(
            f"The tests of the {config.protocol.called} are of {plan.area}. Leave out area, or give an analysis."
        )
    if wanted > cells[found]:
        raise InputError(
            f"The circuit's {found} has {cells[found]} cells. Ask for fewer units"
            + ("." if config.level == "biophysical" else ", or raise network.scale.")
        )
    refuse_ignored(config, asked)
    return config, found


def _experiments(recording: Recording, cut: Callable[..., pd.DataFrame], sizes: _Sizes, area: str) -> pd.DataFrame:
    local = recording[:, recording.units["area"] == area]
    units, trials = np.unique(sizes.units).tolist(), np.unique(sizes.trials).tolist()
    return cut(local, units=units, trials=trials)
