"""The windows in which spikes are counted."""

from typing import NamedTuple

import numpy as np

from circuit.errors import InputError
from circuit.recording.recording import Recording

PRE, POST = "pre_feedback", "post_feedback"
LONGEST_REACH = 60.0  # s from the event; more is almost surely milliseconds


class Window(NamedTuple):
    """[start, stop) seconds around a time column of the trials."""

    align: str
    start: float
    stop: float

    def __str__(self) -> str:
        return f"{self.align} [{self.start:g}, {self.stop:g})"

    def count(self, recording: Recording) -> np.ndarray:  # type: ignore[override]
        """Trials by units. A recording that has counts instead of spike times gives those."""
        if recording.counts is None:
            return recording.count(*self)
        return np.where(recording.kept[:, None], recording.counts, np.nan)

    def seconds(self, recording: Recording) -> float:
        """What divides a count into a rate. Counts that came with no times stay counts."""
        return self.stop - self.start if recording.counts is None else 1.0

    def name(self, recording: Recording) -> str:
        return str(self) if recording.counts is None else "counts"


BEFORE_STIMULUS = Window("stimulus_time", -0.5, 0)
BEFORE_CHOICE = Window("choice_time", -0.5, 0)
AFTER_FEEDBACK = Window("feedback_time", 0, 0.5)
# Where a unit's preferred 500 ms is looked for.
SEARCHED = {
    PRE: (
        Window("stimulus_time", -1, -0.5),
        BEFORE_STIMULUS,
        BEFORE_CHOICE,
        Window("choice_time", -0.25, 0.25),
        Window("feedback_time", -0.5, 0),
    ),
    POST: (AFTER_FEEDBACK, Window("feedback_time", 0.25, 0.75), Window("feedback_time", 0.5, 1)),
}


def chosen_window(align: str | None, span: tuple[float, float] | None) -> Window | None:
    """The window that a user asks for, if any, with the rest of it from the default."""
    if align is None and span is None:
        return None
    try:
        start, stop = map(float, AFTER_FEEDBACK[1:] if span is None else span)
    except (TypeError, ValueError):
        raise InputError(f"The window {span!r} is not two numbers. Give its start and stop in seconds.") from None
    if not -LONGEST_REACH <= start < stop <= LONGEST_REACH:
        raise InputError(
            f"The window from {start:g} to {stop:g} cannot be used. Give its start and then a later stop, in seconds, "
            f"within {LONGEST_REACH:g} s of the event."
        )
    return Window(align or AFTER_FEEDBACK.align, start, stop)


def task_windows(recording: Recording, chosen: Window | None = None) -> dict[str, tuple[Window, ...]]:
    """The windows to search before and after feedback: the user's one, or those whose times the trials have."""
    if recording.counts is not None:
        return {PRE: (BEFORE_CHOICE,), POST: (AFTER_FEEDBACK,)}
    if chosen:
        past_feedback = np.nanmedian(recording.times(chosen.align) - recording.times("feedback_time")) + chosen.stop
        return {POST if past_feedback > 1e-6 else PRE: (chosen,)}
    return {period: tuple(each for each in some if has_times(recording, each)) for period, some in SEARCHED.items()}


def has_times(recording: Recording, window: Window) -> bool:
    return window.align in recording.trials and recording.trials[window.align].notna().any()
