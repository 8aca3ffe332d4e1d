"""Check that events, trials and spikes share one clock, in seconds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from circuit.errors import InputError

# A pause in which the units together would have fired this often is no chance.
EXPECTED_SPIKES = 30
SLOWEST_RATE = 0.3  # Hz, of the median unit
SHORTEST_TRIAL, LONGEST_TRIAL = 0.25, 200  # s from one trial to the next


def without_placeholders(times: pd.Series, trials: pd.DataFrame) -> pd.Series:
    """With NaN for the 0, -1 or -999 that rigs write when an event did not happen."""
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
    reach = 2 * np.nanmax([start.diff().abs().median(), (trials.get("stop_time", start) - start).median(), 5])
    far = ((times - start).abs() > reach)[times.notna()]
    if far.mean() > 0.5:
        row = far.idxmax()
        raise InputError(
            f"Column {name!r} is not on the clock of start_time: it reads {times[row]:g} in a trial that starts at "
            f"{start[row]:g}. If it counts from the start of each trial, use --column {name}=start_time+{name}. "
            f"If it is in milliseconds, use --column '{name}={name}*0.001'."
        )


def recorded_span(
    times: np.ndarray, spikes: Sequence[np.ndarray], source: object, vouched: bool = False, partial: bool = False
) -> tuple[float, float]:
    """When spikes were being recorded: infinite at each end unless whole trials go by with every unit silent.

    Raises an error if the spikes are on another clock than the trials' `times`. With `vouched`, the user has stated
    the offset between them. With `partial`, the file says when its units were observed.
    """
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
        raise InputError(
            f"{spans}: they seem to be on different clocks. Give the seconds to add to the spike times, as in "
            "--column spikes.time=time+12.5, or time+0 if the clocks agree and the recording covers only some trials."
        )
    return (first if early else -np.inf), (last if late else np.inf)


def _check_seconds(times: np.ndarray, spike_span: float, typical_count: float, spans: str) -> None:
    """Times in milliseconds make units that hardly fire, and trials or a recording that last far too long."""
    trial_span, spacing = times[-1] - times[0], np.median(np.diff(times))
    slow = typical_count < SLOWEST_RATE * max(spike_span, trial_span)
    if slow and spacing > LONGEST_TRIAL:
        fix = "--column time_unit=ms" + " --column spikes.time_unit=ms" * bool(spike_span > trial_span / 100)
    elif slow and spike_span > 100 * trial_span:
        fix = "--column spikes.time_unit=ms"
    elif spacing < SHORTEST_TRIAL and spike_span > 30 * trial_span:
        raise InputError(f"{spans}: the trials are not in the time units of the spikes. Give both in seconds.")
    else:
        return
    raise InputError(
        f"{spans}: the time units are not both seconds. For milliseconds use {fix}. "
        "For samples, give the period: --column 'spikes.time=time*0.000025'."
    )
