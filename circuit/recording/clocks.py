"""Check that events, trials and spikes share one clock, in seconds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from circuit.errors import InputError
from circuit.recording.columns import ColumnRule, TableRules

# A pause in which the units together would have fired this often is no chance.
EXPECTED_SPIKES = 30
SLOWEST_RATE, FASTEST_RATE = 0.3, 1000  # Hz, of the median unit
SHORTEST_TRIAL, LONGEST_TRIAL = 0.25, 200  # s from one trial to the next
NEAR = 5  # s; no trial is taken to be shorter, in judging how far from its start an event may be
RESET = 0.5  # s; spike times that fall back by less are only a little out of order


def without_placeholders(times: pd.Series, trials: pd.DataFrame) -> pd.Series:
    """With NaN for the 0, -1 or -999 that rigs write when an event did not happen."""
    if ((times.to_numpy() > 0) & (times.to_numpy() < np.inf)).all():
        return times
    start = trials.get("start_time")
    if start is not None and times.name != "start_time":
        placeholder = (times <= 0) & ~(times >= start) & (times % 1 == 0)
    else:
        placeholder = (times < 0) & (times % 1 == 0) & (times.duplicated(keep=False) | (times.ffill().shift() > 0))
    return times.mask(placeholder | np.isinf(times))


def check_within_trials(times: pd.Series, trials: pd.DataFrame) -> None:
    """Refuse an event column that is not on the trials' own clock."""
    name = times.name
    if times.isna().all():
        raise InputError(f"Column {name!r} has no times. Align to another column.")
    if "start_time" not in trials or name == "start_time":
        return
    start = trials["start_time"]
    if not (np.abs(times.to_numpy() - start.to_numpy(float)) > 2 * NEAR).any():
        return
    reach = 2 * np.nanmax([start.diff().abs().median(), (trials.get("stop_time", start) - start).median(), NEAR])
    far = ((times - start).abs() > reach)[times.notna()]
    if far.mean() > 0.5:
        row = far.idxmax()
        raise InputError(
            f"Column {name!r} is not on the clock of start_time: it reads {times[row]:g} in a trial that starts at "
            f"{start[row]:g}. If it counts from the start of each trial, use --column {name}=start_time+{name}. "
            f"If it is in milliseconds, use --column '{name}={name}*0.001'."
        )


def check_no_reset(spikes: Sequence[np.ndarray], source: object) -> None:
    """Refuse spike times that rise, fall back, and rise again through the same times, in a third of the units."""
    resets = [reset for train in spikes if (reset := _reset(train))]
    if resets and 3 * len(resets) >= sum(len(train) >= EXPECTED_SPIKES for train in spikes):
        raise InputError(
            f"In {source}, the spike times of {len(resets)} units start again, as from {resets[0][0]:.9g} back to "
            f"{resets[0][1]:.9g}. Their clock was reset, or they count from each trial's start. Add to each stretch "
            "the time at which it began, on the clock of the trials. If they are on one clock already, sort each "
            "unit's times."
        )


def _reset(train: np.ndarray) -> tuple[float, float] | None:
    """The first fall, unless the train is shuffled or is only made of pieces in the wrong order."""
    if len(train) < EXPECTED_SPIKES or not (train[1:] < train[:-1]).any():
        return None
    falls = np.append(False, np.diff(train) < -RESET)
    if not 0 < falls.sum() < len(train) / 5:
        return None
    stretch = np.cumsum(falls)
    interleaved = np.count_nonzero(np.diff(stretch[np.argsort(train, kind="stable")]))
    if interleaved < max(10, (len(train) - np.bincount(stretch).max()) / 4):
        return None
    return train[falls.argmax() - 1], train[falls.argmax()]


def recorded_span(
    times: np.ndarray,
    spikes: Sequence[np.ndarray],
    source: object,
    rules: TableRules | None = None,
    partial: bool = False,
) -> tuple[float, float]:
    """When spikes were being recorded: infinite at each end unless whole trials go by with every unit silent.

    Raises an error if the spikes are on another clock than the trials' `times`, unless the spikes' `rules` state the
    offset between them. With `partial`, the file says when its units were observed.
    """
    rule = rules.rules.get("time", ColumnRule()) if rules else ColumnRule()
    vouched = rule.offset is not None
    times, firing = np.sort(times[np.isfinite(times)]), [train for train in spikes if len(train)]
    if len(times) < 3 or not firing:
        return -np.inf, np.inf
    first, last = min(train[0] for train in firing), max(train[-1] for train in firing)
    spans = f"In {source}, spikes run from {first:.9g} to {last:.9g} and trials from {times[0]:.9g} to {times[-1]:.9g}"
    sizes = np.array([len(train) for train in firing])
    _check_seconds(times, last - first, np.median(sizes), spans)

    # Some labs keep only the spikes near events, so the first and last trials may rightly overhang.
    before, after = first - times[1], times[-2] - last
    early, late = (gap * sizes.sum() > EXPECTED_SPIKES * max(last - first, 1) for gap in (before, after))
    inside = np.mean((times >= first) & (times <= last))
    # A recording that was cut short lacks spikes at one end. A shifted one has as many to spare at the other.
    spare = 2 * np.median(np.diff(times))
    shifted = (early and -after > spare + before / 2) or (late and -before > spare + after / 2)
    if (early or late) and (not inside or (not vouched and (shifted or (inside < 0.5 and not partial)))):
        time = "+".join(rule.sources("time")) + (f"*{rule.scale!r}" if rule.scale else "")
        agree = f" If the clocks agree and the recording covers only some trials, use --column 'spikes.time={time}+0'."
        raise InputError(
            f"{spans}: they seem to be on different clocks. Give the seconds to add to the spike times, or with a "
            f"minus to take off: --column 'spikes.time={time}+SECONDS'.{agree if inside else ''}"
        )
    return (first if early else -np.inf), (last if late else np.inf)


def _check_seconds(times: np.ndarray, spike_span: float, typical_count: float, spans: str) -> None:
    """Times in milliseconds make units that hardly fire, and trials or a recording that last far too long."""
    trial_span, spacing = times[-1] - times[0], np.median(np.diff(times))
    slow = typical_count < SLOWEST_RATE * max(spike_span, trial_span)
    if slow and spacing > LONGEST_TRIAL:
        names, ticks = ["time_unit", *["spikes.time_unit"] * bool(spike_span > trial_span / 100)], spacing / 10
    elif slow and spike_span > 100 * trial_span:
        names, ticks = ["spikes.time_unit"], spike_span / trial_span
    elif spacing < SHORTEST_TRIAL and spike_span > 30 * trial_span:
        raise InputError(f"{spans}: the trials are not in the time units of the spikes. Give both in seconds.")
    elif spike_span < trial_span / 100 and typical_count > max(EXPECTED_SPIKES, FASTEST_RATE * spike_span):
        raise InputError(
            f"{spans}: no unit fires so fast. If the spike times are already in seconds, leave out --sampling-rate, "
            "or for a sorting use --column spikes.time_unit=s."
        )
    else:
        return

    def options(unit: str) -> str:
        return " ".join(f"--column {name}={unit}" for name in names)

    # `ticks` is roughly how many there are to a second: enough to rule out milliseconds, but not to name a rate.
    milliseconds = f" If they are milliseconds, use {options('ms')}." if ticks < 4000 else ""
    samples = options("RATEHz").replace("--column spikes.time_unit=RATEHz", "--sampling-rate RATE")
    raise InputError(
        f"{spans}: the time units are not both seconds.{milliseconds} If they are sample numbers, look up the "
        f"sampling rate of your recording system, and give it in place of RATE: {samples}."
    )
