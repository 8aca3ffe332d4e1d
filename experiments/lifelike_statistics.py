"""Do the analyses keep their false-positive rates and their power on the biophysical circuit's lifelike units?"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import circuit
from circuit.analysis.power import detection_rates, experiments
from circuit.analysis.regress import regress
from circuit.analysis.units.design import CONTROLLED
from circuit.paradigms.problem_solving.unit_tests import ProblemUnitTests
from experiments._cells import default_sessions, of_each, strong_gain_sessions
from experiments._features import AREAS
from experiments._planted import behaviour
from experiments._results import RESULTS, write_results

EVENTS = ["problem", "target", "phase", "choice", "reward"]
LENGTHS, STRANGERS = (330, 1000), 3
UNITS = (20, 40, 80, 160)


def unrelated(recording):
    """The units keep their own trials' times, and are tested against another session's choices and rewards."""
    cortex, shares, verdicts = recording[:, recording.units["area"].isin(AREAS)], [], []
    for length in LENGTHS:
        for stranger in range(STRANGERS):
            other = behaviour(length, 1000 * recording.metadata["seed"] + length + stranger)
            trials = recording.trials.filter(like="_time").head(length).join(other[EVENTS])
            result = circuit.analyze(replace(cortex, trials=trials.dropna(), metadata={}, name="unrelated"))
            tests = result.units[result.units["variable"].isin(["Q", "RPE", "MV"])].dropna(subset="p")
            shares.append(tests.assign(trials=length, shuffled=tests["p_shuffle"] <= 0.05))
            verdicts.append({"trials": length} | {name: each.tone == "yes" for name, each in result.verdicts.items()})
    return pd.concat(shares), pd.DataFrame(verdicts)


def planted(recording):
    """As in the calibration of the nulls: a quarter of an SD of a slow regressor or a fast one, in 330 trials."""
    counts = recording.count("feedback_time", 0, 0.5)[:330, recording.units["area"].isin(AREAS)]
    design, found = behaviour(330, recording.metadata["seed"])[["q_0", "reward"]], {}
    for name, column in design.items():
        effect = 0.25 * np.outer((column - column.mean()) / column.std(), np.nanstd(counts, axis=0))
        found[name] = regress(counts + effect, design[[name]]).table["significant"].mean()
    return found


def outcomes(recording, trials):
    local = recording[:, recording.units["area"] == "DLPFC"]
    return experiments(local, ProblemUnitTests.power_tests, UNITS, trials)


def beside_the_rate_level(name, files, trials):
    ours = detection_rates(of_each(partial(outcomes, trials=trials), files)).rename(columns={"rate": "power"})
    theirs = pd.read_csv(RESULTS / "power" / f"{name}.csv").rename(columns={"power": "rate level"})
    table = ours.merge(theirs[["test", "units", "trials", "rate level"]], how="left")
    return table[["test", "units", "trials", "power", "low", "high", "stretches", "rate level"]]


files = default_sessions()
shares, verdicts = (pd.concat(parts) for parts in zip(*of_each(unrelated, files), strict=True))
by_test = shares.groupby(["design", "trials", "variable"])[["significant", "shuffled"]].mean()
strong = strong_gain_sessions(["balanced"])["balanced"]
write_results(
    "lifelike_statistics",
    "False positives and power on lifelike units",
    [
        f"For false positives, the ACC and DLPFC units of {len(files)} default sessions are each tested against the "
        f"choices and rewards of {STRANGERS} unrelated sessions at each length. Any finding is then false. "
        "`significant` is the share at p ≤ 0.05 under the default null, and `shuffled` is that under the paper's "
        "shuffle.",
        "Power is that of `circuit power`, on DLPFC units of any tuning. It stands beside "
        "[the table for the rate level](../power/README.md), whose cells are more strongly tuned and less variable. "
        f"The `strong-gain` rows rest on {len(strong)} sessions.",
    ],
    {
        "units": (
            "Unrelated units that are significant",
            by_test.loc[CONTROLLED].join(by_test.loc["paper"].add_suffix(", paper's design")),
        ),
        "verdicts": (
            f"Unrelated sessions that earn “Supported”, of {len(files) * STRANGERS} at each length",
            verdicts.groupby("trials").sum(),
        ),
        "planted": (
            "Units in which a planted quarter of an SD is found, in 330 trials",
            pd.DataFrame(of_each(planted, files)).mean().rename_axis("regressor").to_frame("power"),
        ),
        "published": ("Power at the published constants", beside_the_rate_level("published", files, (250, 500, 1000))),
        "strong_gain": ("Power under strong-gain", beside_the_rate_level("strong_gain", strong, (500, 1000, 1500))),
    },
)
