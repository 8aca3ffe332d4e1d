"""How often the two ensemble tests reject, in experiments of each size cut from long recordings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import betaincinv, ndtri

from circuit.analysis.behaviour.session import fit_session
from circuit.analysis.gain import gain_slopes, gain_test
from circuit.analysis.nulls import ALPHA
from circuit.analysis.selectivity import selectivity
from circuit.analysis.windows import BEFORE_CHOICE
from circuit.recording.recording import Recording

LEVELS = {"selectivity rise": ALPHA / 2, "gain modulation": ALPHA}  # for a one-sided p
TESTS = tuple(LEVELS)
WANTED = 0.8
MOST_CUTS = 4  # stretches of trials, and sets of units, that one recording gives for one size
SIZE = ["test", "units", "trials"]


def experiments(recording: Recording, units: Sequence[int], trials: Sequence[int], seed: int = 0) -> pd.DataFrame:
    """Run both tests on disjoint stretches of trials and disjoint sets of all the recording's units.

    Each stretch gets its own fit, as a session of that length would. Returns a row per `test`, `units`, `trials`,
    `stretch` and set of units, with the one-sided `p`, its normal score `z`, and whether the effect was `detected`.
    A test that cannot be made detects nothing, and its `z` is 0.
    """
    order, rows = np.random.default_rng(seed).permutation(len(recording.units)), []
    for length in trials:
        for stretch, own in enumerate(_cuts(np.arange(len(recording.trials)), length)):
            part = replace(recording, trials=recording.trials.iloc[own].reset_index(drop=True))
            indices = selectivity(BEFORE_CHOICE.count(part), part.trials, seed)
            slopes = gain_slopes(part, fit_session(part.trials, "pst").latents)
            for size in units:
                for members in _cuts(order, size):
                    rise = indices.test(members)
                    gain = gain_test([slopes[slopes["unit"].isin(part.units["unit"].iloc[members])]])
                    # The rise has a two-sided p, and counts only upward.
                    upward = rise.p / 2 if rise.mean > max(rise.expected, 0) else 1 - rise.p / 2
                    rows += [
                        (test, size, length, stretch, p)
                        for test, p in zip(TESTS, (upward, gain["p"].min()), strict=True)
                    ]
    table = pd.DataFrame(rows, columns=[*SIZE, "stretch", "p"]).astype({"p": float})
    z = -ndtri(table["p"].fillna(0.5).clip(1e-12, 1 - 1e-12))
    return table.assign(detected=table["p"] <= table["test"].map(LEVELS), z=z)


def _cuts(items: np.ndarray, size: int) -> Iterator[np.ndarray]:
    return (items[cut * size : (cut + 1) * size] for cut in range(min(len(items) // size, MOST_CUTS)))


def detection_rates(outcomes: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Pool the `experiments` of independent recordings: the `rate` for each test and size, and its 95% interval.

    Sets of units on the same trials share noise, so the interval (Jeffreys') counts only the `stretches`.
    """
    pooled = pd.concat(outcomes, keys=range(len(outcomes)), names=["recording"]).reset_index("recording")
    each = pooled.groupby([*SIZE, "recording", "stretch"], sort=False)
    means = each[["detected", "z"]].mean().assign(sets=each.size()).groupby(SIZE)
    table = means.agg(rate=("detected", "mean"), z=("z", "mean"), experiments=("sets", "sum"), stretches=("z", "size"))
    hits, misses = table["rate"] * table["stretches"], (1 - table["rate"]) * table["stretches"]
    table.insert(1, "low", betaincinv(hits + 0.5, misses + 0.5, 0.025).clip(upper=table["rate"]))
    table.insert(2, "high", betaincinv(hits + 0.5, misses + 0.5, 0.975).clip(lower=table["rate"]))
    return table.reindex(TESTS, level="test").reset_index()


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
            sessions = np.ceil(((ndtri(WANTED) - ndtri(LEVELS[test])) / z) ** 2)
            rows.append((test, units, longest["trials"], np.maximum(sessions, 2)))
    return pd.DataFrame(rows, columns=[*SIZE, "sessions"])
