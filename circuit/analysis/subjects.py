"""What a result pooled over sessions says of animals in general. One animal's sessions are not independent."""

import numpy as np
import pandas as pd

FEWEST_SUBJECTS = 3  # with two, a test over subjects could show almost nothing


def nested(units: pd.DataFrame) -> bool:
    """Whether there are enough subjects to test over, and some have several sessions. `units` has a `recording`."""
    return "subject" in units and FEWEST_SUBJECTS <= units["subject"].nunique() < units["recording"].nunique()


def subject_error(values: np.ndarray, weights: np.ndarray | float, units: pd.DataFrame) -> tuple[float, int]:
    """The standard error of the sum of `values` over the sum of `weights`, and its degrees of freedom.

    It is the jackknife's, which leaves out each subject in turn. It is 0 unless the sessions are `nested`.
    """
    if not nested(units):
        return 0.0, 1
    sums = pd.DataFrame({"values": values, "weights": weights}).groupby(units["subject"].to_numpy()).sum()
    others = sums.sum() - sums
    without = others["values"] / others["weights"].where(others["weights"] > 0)
    error = np.sqrt((len(sums) - 1) * without.var(ddof=0, skipna=False))
    return float(np.nan_to_num(error, nan=np.inf)), len(sums) - 1


def subject_note(sessions: pd.DataFrame) -> list[str]:
    """What the pooled tests speak of, from a row per session."""
    subjects = sessions["subject"].nunique()
    if nested(sessions):
        return [f"Each pooled test must also hold across the {subjects} subjects."]
    return ["Two subjects are too few to test across, so the pooled tests speak of these two."] * (
        subjects == 2 < len(sessions)
    )
