"""Time courses of two-step units around the four pokes."""

import pandas as pd

from circuit.analysis.timecourse import time_course
from circuit.analysis.units.design import DRIFT
from circuit.analysis.windows import Window, has_times
from circuit.paradigms.two_step.poke_design import poke_design
from circuit.paradigms.two_step.task import POKES
from circuit.recording.recording import Recording

SPAN, BIN = (-0.6, 0.8), 0.2
TRACE_RATES = (0.5,)  # fewer than the tests have, because a GLM's cost grows with the square of its columns


def poke_time_course(recording: Recording, latents: pd.DataFrame) -> pd.DataFrame:
    """The deviance of a Poisson GLM that each variable explains alone (CPD), in 200 ms bins around each poke.

    The table is that of `time_course`, for each poke that the trials have times for. The tests at the pokes come
    from `poke_design` and `poke_windows`, and the history indices from `poke_indices.unit_indices`.
    """
    columns, groups = poke_design(recording.trials, latents, TRACE_RATES)
    design = columns.loc[:, ~columns.columns.str.startswith(DRIFT)], groups  # only the tests need them
    pokes = [poke for poke in POKES if has_times(recording, Window(poke, *SPAN))]
    return pd.concat([time_course(recording, *design, poke, SPAN, "poisson", width=BIN, step=BIN) for poke in pokes])
