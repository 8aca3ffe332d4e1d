"""The test that separates gain from value: does the slope of firing on Q fall as MV rises, as a gain would?"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from circuit.analysis.ensemble import weakest, widest
from circuit.analysis.gain.design import FEWEST_TARGETS, GainDesign, gain_design, standings
from circuit.analysis.gain.levels import SIGNS, gain_signs
from circuit.analysis.nulls import ALPHA
from circuit.analysis.ols import basis, residual, shared_trials
from circuit.analysis.ridge import contiguous_blocks
from circuit.analysis.subjects import subject_error
from circuit.analysis.timecourse import informative
from circuit.analysis.windows import Window, has_times
from circuit.recording.recording import Recording

# The delay comes first, because choice signals are weakest there.
DELAY, AROUND_STIMULUS = Window("stimulus_time", -1, 0), Window("stimulus_time", -0.5, 0.5)
BLOCKS = 20
FEWEST_TRIALS = 150  # usable ones: about half of a session
# Holding the choice fixed removes choice signals, but selects on the noise that made the choice. Ignoring it does the
# reverse. Gain has to show both ways.
CHOICE = ("fixed", "ignored")
FALLS = "gain falls with MV"
SLOPE_ONLY = "slope falls, gain not shown"
NO_SIGNAL = "no value signal"
SLOPE_COLUMNS = ["unit", "area", "window", "block", "slope", *CHOICE, "tuning", *SIGNS]


def gain_slopes(
    recording: Recording, latents: pd.DataFrame, windows: Sequence[Window] = (DELAY, AROUND_STIMULUS)
) -> pd.DataFrame:
    """Each unit's evidence on gain in one problem-solving session, to be pooled by `gain_test`.

    Parameters
    ----------
    recording
        One session with `problem`, `choice` and `reward`. If it has counts and no spike times, they are used as given.
    latents
        A row per trial, with `mv`. The fitted Q is not used.
    windows
        Where spikes are counted, before the feedback. `gain_test` uses the first in which an area has a value signal.

    Returns
    -------
    pandas.DataFrame
        A row per `unit` (with its `area`), `window` and `block` of problems. Each block's estimates are weighted by the
        unit's tuning in the other blocks: `slope` is the slope on Q in repetition, and `fixed` and `ignored` are its
        change per unit of MV, with the choice held fixed or ignored. The other columns are those of
        `gain_levels.gain_signs`. Units that are silent, or were observed on fewer than 150 usable trials, have no rows.
        With fewer than four targets there are none.
    """
    recording.require("problem", "choice", "reward")
    usable = [each for each in windows if has_times(recording, each)] if recording.counts is None else windows[:1]
    targets = max(int(recording.trials["choice"].max()) + 1, 2)
    usable = usable if targets >= FEWEST_TARGETS else []
    design = gain_design(recording.trials, latents["mv"].to_numpy(), targets)
    block, kept = np.zeros(len(recording.trials), int), recording.kept
    block[kept] = contiguous_blocks(recording.trials["problem"].to_numpy()[kept], BLOCKS)
    standing = standings(recording.trials, targets)
    tables = [
        table.assign(window=window.name(recording))
        for window in usable
        for table in _unit_slopes(window.count(recording), design, standing, block, recording.units)
    ]
    return pd.concat(tables, ignore_index=True)[SLOPE_COLUMNS] if tables else pd.DataFrame(columns=SLOPE_COLUMNS)


def _unit_slopes(
    counts: np.ndarray, design: GainDesign, standing: np.ndarray, block: np.ndarray, units: pd.DataFrame
) -> Iterator[pd.DataFrame]:
    for rows, columns in shared_trials(np.isfinite(counts) & informative(counts[design.rows], FEWEST_TRIALS)):
        if len(rows):
            own = GainDesign(*(part[np.isin(design.rows, rows)] for part in design))
            blocks = np.unique(block[own.rows])
            estimates = _cross_fitted(counts[np.ix_(own.rows, columns)], own, block[own.rows])
            estimates |= gain_signs(counts[np.ix_(rows, columns)], standing[..., rows], block[rows], blocks)
            labels = units.iloc[np.repeat(columns, len(blocks))][["unit", "area"]]
            flat = {name: values.T.ravel() for name, values in estimates.items()}
            yield labels.assign(block=np.tile(blocks, len(columns)), **flat)


def _cross_fitted(counts: np.ndarray, design: GainDesign, block: np.ndarray) -> dict[str, np.ndarray]:
    """Blocks by units: each block's share of an estimate, times the tuning that the other blocks show."""
    controls = np.hstack([design.states, design.history])
    tuning, slope, _ = _jackknife(design.slope, design.states, block, design.repetition)
    everything = np.hstack([controls, design.choice])
    _, fixed, uncertainty = _jackknife(design.slope_by_mv, everything, block)
    _, ignored, _ = _jackknife(design.slope_by_mv, controls, block)
    explained = basis(np.hstack([design.slope_by_mv, everything]))
    # Each trial has its own variance, since a cell's noise may follow the state, or come in rare bouts.
    noise = np.square(residual(counts, explained)) / np.maximum(1 - np.square(explained).sum(axis=1), 0.05)[:, None]
    precision, weights = 1 / (uncertainty * counts.var(axis=0)), tuning @ counts
    # The two factors reuse some trials, so noise alone gives their product a mean, which is taken off.
    return {
        name: precision * ((weights * (share @ counts)).sum(axis=1) - (tuning * share).sum(axis=1) @ noise)
        for name, share in {"slope": slope, "fixed": fixed, "ignored": ignored}.items()
    }


def _jackknife(
    tested: np.ndarray, controls: np.ndarray, block: np.ndarray, used: np.ndarray | bool = True
) -> tuple[np.ndarray, np.ndarray, float]:
    """Linear maps from counts, blocks by tested columns by trials: to the least-squares coefficients without each
    block, and to each block's share of the coefficients. Then the coefficients' summed variance, for noise of one."""
    columns, size = np.hstack([tested, controls]) * np.reshape(used, (-1, 1)), tested.shape[1]
    inside = block == np.unique(block)[:, None]
    grams = np.array([columns[rows].T @ columns[rows] for rows in inside])
    identity = np.eye(columns.shape[1])
    gram = grams.sum(axis=0) + 1e-7 * identity  # the controls are redundant, and need no estimate of their own
    inverse = np.linalg.solve(np.append([gram], gram - grams, axis=0), identity[:, :size]).mT
    maps = inverse @ columns.T
    without = maps[1:] * ~inside[:, None]
    shares = maps[0] - without * (1 - 1 / len(inside))
    # In a short session one block may carry a whole estimate, which only the spread of the shares shows.
    return without, shares, max(np.trace(inverse[0]), np.square(shares - shares.mean(axis=0)).sum())


def gain_test(slopes: Iterable[pd.DataFrame], subjects: Sequence[object] = ()) -> pd.DataFrame:
    """Test, in each area, whether the slope of firing on Q falls as MV rises.

    Parameters
    ----------
    slopes
        The result of `gain_slopes` for each session.
    subjects
        Whose each session is. With three or more, the result must also hold across them.

    Returns
    -------
    pandas.DataFrame
        A row per `area`, with its `window` and its usable `units` and `sessions`. `change` is the change of the slope
        per unit of MV, as a share of the slope in repetition; `low` and `high` bound its 95% interval; and `p` is one-
        sided, for a fall. These come from the less favourable of two treatments of the choice, which also have their
        own columns, ending in `_fixed` and `_ignored`. Each of `gain_levels.SIGNS` has a one-sided p, and `p_gain` is
        the largest of all. `outcome` is "gain falls with MV", "slope falls, gain not shown", "no fall shown", or the
        reason why there is no test, in which case the numbers are NaN. The table is empty if no session is long enough.
    """
    tables = [
        table.assign(recording=index, subject=subjects[index] if subjects else index)
        for index, table in enumerate(slopes)
        if len(table)
    ]
    numbers = [name + end for end in ("", "_fixed", "_ignored") for name in ("change", "low", "high", "p")]
    numbers += [f"p_{name}" for name in (*SIGNS, "gain")]
    rows = [{"area": area} | _first_test(table) for area, table in pd.concat(tables).groupby("area")] if tables else []
    return pd.DataFrame(rows, columns=["area", "window", "units", "sessions", "outcome", *numbers])


def _first_test(table: pd.DataFrame) -> dict:
    """Counts that came with no times count as each session's first window."""
    rank = table.groupby("recording")["window"].transform(lambda names: pd.factorize(names)[0])
    for _, rows in table.groupby(rank.to_numpy()):
        if (result := _test(rows) | {"window": ", ".join(rows["window"].unique())})["outcome"] != NO_SIGNAL:
            break
    return result


def _test(table: pd.DataFrame) -> dict:
    unit, block = (table.groupby(["recording", name]).ngroup().to_numpy() for name in ("unit", "block"))
    result = {"units": unit.max() + 1, "sessions": table["recording"].nunique()}
    freedom, slope = min(unit.max(), block.max()), table["slope"].to_numpy()
    if freedom < 4:
        return result | {"outcome": "fewer than 5 units or blocks"}
    if slope.sum() <= stdtrit(block.max(), 0.975) * np.sqrt(2 * _variance(slope, block)):  # 2: a product with itself
        return result | {"outcome": NO_SIGNAL}

    def estimate(values: np.ndarray, scale: np.ndarray) -> tuple[float, list[tuple[float, float]]]:
        share, error = _share(values, scale, unit, block)
        return share, [(error, freedom), subject_error(values, scale, table)]

    tests = {}
    for name in CHOICE:
        change, errors = estimate(table[name].to_numpy(), slope)
        reach, p = widest(errors), weakest(-change, errors)
        tests[name] = {"change": change, "low": change - reach, "high": change + reach, "p": p}
    result |= {f"{key}_{name}": value for name, test in tests.items() for key, value in test.items()}
    result |= max(tests.values(), key=lambda test: test["p"])

    # One shift moves cells that rise with Q and cells that fall with it in opposite ways. The stronger kind counts.
    tuning = table["tuning"].to_numpy()
    counted = tuning * tuning.sum() > 0
    for name in SIGNS:
        result[f"p_{name}"] = weakest(*estimate(table[name].to_numpy() * counted, np.abs(tuning) * counted))
    result["p_gain"] = max(result["p"], *(result[f"p_{name}"] for name in SIGNS))
    outcome = FALLS if result["p_gain"] <= ALPHA else SLOPE_ONLY if result["p"] <= ALPHA else "no fall shown"
    return result | {"outcome": outcome}


def _share(values: np.ndarray, scale: np.ndarray, unit: np.ndarray, block: np.ndarray) -> tuple[float, float]:
    """The sum of `values` as a share of the sum of `scale`, and its standard error."""
    total = scale.sum() or np.inf
    share = values.sum() / total
    left = (values - share * scale) / total
    # Blocks carry the noise that units share, and units carry their own differences; both carry private noise.
    shared, own = _variance(left, block), _variance(left, unit)
    return share, np.sqrt(max(shared, own, shared + own - left @ left, 1e-24))


def _variance(values: np.ndarray, cluster: np.ndarray) -> float:
    """The variance of the sum of `values`, if clusters are independent."""
    sums = np.bincount(cluster, values)
    return len(sums) * sums.var(ddof=1)
