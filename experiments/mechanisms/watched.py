"""Long sessions under strong-gain, in which the experimenter only records."""

import numpy as np
import pandas as pd

from circuit import analyze
from circuit.analysis.gain import FALLS, SLOPE_ONLY, gain_slopes, gain_test
from circuit.analysis.rivals import signatures
from circuit.paradigms.problem_solving.prediction_selectivity import VALUE
from circuit.paradigms.problem_solving.signature import signer
from experiments._cells import behaviour

PAPERS_UNITS, PAPERS_TRIALS = 110, 500
ENSEMBLES = (PAPERS_UNITS, 250)
UNITS, TRIALS = (30, PAPERS_UNITS, 250), (250, PAPERS_TRIALS, 750, 1500)


def measure(recording):
    """The session's own figures, the gain test in each ensemble, and the signatures of experiments of each size."""
    result = analyze(recording[:, np.arange(max(ENSEMBLES))])
    slopes, verdicts = gain_slopes(recording, result.sessions[0].latents), []
    for size in ENSEMBLES:
        for members in np.reshape(recording.units["unit"][: len(recording.units) // size * size], (-1, size)):
            row = gain_test([slopes[slopes["unit"].isin(members)]]).iloc[0]
            verdicts.append(
                {"units": size, "shown": row["outcome"] == FALLS, "slope only": row["outcome"] == SLOPE_ONLY}
            )
    whole = behaviour(recording) | {
        "selectivity_index": result.selectivity_prediction.of_area()["mean"].get(VALUE, np.nan),
        "gain_change": gain_test([slopes])["change"].iloc[0],
    }
    marks = signer(recording)(np.arange(len(recording.units)))
    return whole, marks, pd.DataFrame(verdicts), signatures(recording, signer, UNITS, TRIALS)
