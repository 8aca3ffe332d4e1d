"""Which of some rival models a recording came from, and how large it must be to tell."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr

from circuit.analysis.nulls import ALPHA
from circuit.analysis.power import cuts, detection_rates
from circuit.recording.recording import Recording

Signer = Callable[[Recording], Callable[[np.ndarray], dict[str, float]]]
LABELS = ["rival", "session", "units", "trials", "stretch"]


def signatures(recording: Recording, signer: Signer, units: Sequence[int], trials: Sequence[int]) -> pd.DataFrame:
    """A row for each experiment that can be cut from a recording: its `units`, `trials`, `stretch`, and its marks."""
    rows = []
    for length in trials:
        for stretch, own in enumerate(cuts(np.arange(len(recording.trials)), length)):
            marks = signer(replace(recording, trials=recording.trials.iloc[own].reset_index(drop=True)))
            rows += [
                {"units": size, "trials": length, "stretch": stretch} | marks(each)
                for size in units
                for each in cuts(np.arange(len(recording.units)), size)
            ]
    return pd.DataFrame(rows)


def distances(experiments: pd.DataFrame) -> pd.DataFrame:
    """For each experiment, its squared distance from each rival's mean signature, on the scale of the marks' noise.

    `experiments` has the `LABELS` and the marks. A mean never includes the experiment's own session. So that its own
    rival is at no disadvantage, every other rival's mean leaves out a session too.
    """
    parts = []
    for _, rows in experiments.groupby(["units", "trials"]):
        marks = rows.drop(columns=LABELS).replace([np.inf, -np.inf], np.nan)
        marks = marks / (marks - marks.groupby(rows["rival"]).transform("mean")).std().replace(0, np.nan)
        sessions, found = marks.groupby([rows["rival"], rows["session"]]).mean(), {}
        for rival in rows["rival"].unique():
            own = sessions.loc[rival]
            without = pd.DataFrame(
                {turn: own.drop(own.index[turn % len(own)]).mean() for turn in rows["session"].unique()}
            ).T
            found[rival] = np.square(marks - without.loc[rows["session"]].set_axis(rows.index)).sum(
                axis="columns", min_count=1
            )
        parts.append(rows[LABELS].join(pd.DataFrame(found)))
    return pd.concat(parts)


def confusion(apart: pd.DataFrame) -> pd.DataFrame:
    """From `distances`: for each size and true `rival`, the share of experiments that is nearest to each rival."""
    scores = apart.drop(columns=LABELS).fillna(0)  # an experiment too short for a signature is a guess
    nearest = scores.eq(scores.min(axis="columns"), axis="index")
    shares = nearest.div(nearest.sum(axis="columns"), axis="index")
    return shares.groupby([apart[name] for name in ("units", "trials", "rival")], sort=False).mean().reset_index()


def pair_power(apart: pd.DataFrame) -> pd.DataFrame:
    """From `distances`: for each pair of rivals and each size, how often the false one is rejected at the 5% level.

    The columns are those of `power.detection_rates`, with `wrong`: how often the true one is rejected.
    """
    found = []
    for pair in combinations(apart["rival"].unique(), 2):
        for _, rows in apart[apart["rival"].isin(pair)].groupby(["units", "trials"]):
            side = np.where(rows["rival"] == pair[0], 1, -1)
            score = (rows[pair[1]] - rows[pair[0]]).fillna(0)
            means = score.groupby(side).mean()
            own, other = (side * (score - means[each].to_numpy()) for each in (side, -side))
            count = len(rows.drop_duplicates(["rival", "session", "stretch"]))
            spread = max(np.sqrt(np.square(own).mean() * count / (count - 2)), 1e-12)
            p, wrong = stdtr(count - 2, -other / spread), stdtr(count - 2, own / spread) <= ALPHA
            tested = {"detected": p <= ALPHA, "z": -ndtri(p.clip(1e-12, 1 - 1e-12)), "level": ALPHA, "wrong": wrong}
            found.append(rows[LABELS].assign(test=" or ".join(pair), **tested))
    outcomes = pd.concat(found)
    table = detection_rates([rows for _, rows in outcomes.groupby(["rival", "session"], sort=False)])
    return table.join(outcomes.groupby(["test", "units", "trials"])["wrong"].mean(), on=["test", "units", "trials"])
