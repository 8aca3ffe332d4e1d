"""How often some tests find their effect, in experiments of each size cut from long recordings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import betaincinv, ndtri

from circuit.analysis.finding import Finding
from circuit.analysis.nulls import find_null
from circuit.analysis.units.sessions import prepare_sessions
from circuit.analysis.units.study import UnitStudy
from circuit.page.verdict import Verdict
from circuit.recording.recording import Recording

WANTED = 0.8
MOST_CUTS = 4  # stretches of trials, and sets of units, that one recording gives for one size
SIZE = ["test", "units", "trials"]


def experiments(
    recording: Recording, tests: Mapping[str, type[Finding]], units: Sequence[int], trials: Sequence[int]
) -> pd.DataFrame:
    """Make the tests, as `analyze` does, on disjoint stretches of trials and sets of these units.

    Each stretch gets its own fit, as a session of that length would. Returns a row per `test`, `units`, `trials`,
    `stretch` and set of units, with the one-sided `p`, its normal score `z`, whether the effect was `detected`, and
    the `level` that p must reach. A test that cannot be made, or that gives no p, has a `z` of 0.
    """
    seed = recording.metadata.get("seed", 0)
    order, rows = np.random.default_rng(seed).permutation(len(recording.units)), []
    for length in trials:
        for stretch, own in enumerate(cuts(np.arange(len(recording.trials)), length)):
            part = replace(recording, trials=recording.trials.iloc[own].reset_index(drop=True))
            study = UnitStudy(prepare_sessions([part], [], None, find_null(None), seed), progress=False)
            for test, kind in tests.items():
                detect = kind(study).detector()
                rows += [
                    (test, size, length, stretch, kind.level, *detect(each))
                    for size in units
                    for each in cuts(order, size)
                ]
    table = pd.DataFrame(rows, columns=[*SIZE, "stretch", "level", "p", "detected"]).astype({"p": float})
    return table.assign(z=-ndtri(table["p"].fillna(0.5).clip(1e-12, 1 - 1e-12)))


def cuts(items: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (items[cut * size : (cut + 1) * size] for cut in range(min(len(items) // size, MOST_CUTS)))


def detection_rates(outcomes: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Pool the `experiments` of independent recordings: the `rate` for each test and size, and its 95% interval.

    Sets of units on the same trials share noise, so the interval (Jeffreys') counts only the `stretches`.
    """
    pooled = pd.concat(outcomes, keys=range(len(outcomes)), names=["recording"]).reset_index("recording")
    each = pooled.groupby([*SIZE, "recording", "stretch"], sort=False)
    means = each[["detected", "z", "level"]].mean().assign(sets=each.size()).groupby(SIZE)
    table = means.agg(
        rate=("detected", "mean"),
        z=("z", "mean"),
        experiments=("sets", "sum"),
        stretches=("z", "size"),
        level=("level", "first"),
    )
    hits, misses = table["rate"] * table["stretches"], (1 - table["rate"]) * table["stretches"]
    table.insert(1, "low", betaincinv(hits + 0.5, misses + 0.5, 0.025).clip(upper=table["rate"]))
    table.insert(2, "high", betaincinv(hits + 0.5, misses + 0.5, 0.975).clip(lower=table["rate"]))
    return table.reindex(pooled["test"].unique(), level="test").reset_index()


def trials_needed(table: pd.DataFrame) -> pd.DataFrame:
    """For each `test` and count of `units`, the `trials` in a session, and the `sessions`, that give 80% power.

    If one session can do it, `trials` is the fewest from which `power` stays at 80%. Otherwise it is the most that were
    tried, and `sessions` is extrapolated: pooling n sessions, each with new units, multiplies z by √n. It is NaN where
    the simulations show no clear effect to extrapolate.
    """
    rows = []
    for (test, units), sizes in table.sort_values("trials").groupby(SIZE[:2]):
        holds, longest = (sizes["power"][::-1] >= WANTED).cummin(), sizes.iloc[-1]
        if holds.any():
            rows.append((test, units, sizes["trials"][holds[::-1]].min(), 1))
        else:
            z = longest["z"] if longest["z"] * np.sqrt(longest["stretches"]) >= 2 else np.nan
            sessions = np.ceil(((ndtri(WANTED) - ndtri(longest["level"])) / z) ** 2)
            rows.append((test, units, longest["trials"], np.maximum(sessions, 2)))
    return pd.DataFrame(rows, columns=[*SIZE, "sessions"])


def power_verdict(rows: pd.DataFrame) -> Verdict:
    """Whether one session of some size gives 80% power, from one test's rows of the power table."""
    shown = rows[rows["low"] >= WANTED]
    enough = shown if len(shown) else trials_needed(rows).query("sessions == 1").merge(rows)
    row = rows.iloc[-1] if enough.empty else enough.loc[(enough["units"] * enough["trials"]).idxmin()]
    found = (
        f"{row['units']} units and {row['trials']:,} trials detect it in {row['power']:.0%} of experiments (95% "
        f"interval {row['low']:.0%} to {row['high']:.0%})"
        + ("." if np.isnan(row["clamped"]) else f", and in {row['clamped']:.0%} with MV clamped.")
    )
    if enough.empty:
        return Verdict("Needs more", found)
    if shown.empty:
        return Verdict("Within reach, roughly", f"{found} Simulate more sessions to be sure of {WANTED:.0%}.")
    return Verdict("Within reach", found, "yes")
