"""What the control with MV held constant says of the rise in selectivity."""

from circuit.page.verdict import Verdict
from circuit.paradigms.problem_solving.prediction_selectivity import SelectivityPrediction


def control_verdict(clamped: SelectivityPrediction) -> Verdict:
    own = clamped.verdict
    if own.tone == "yes":
        return Verdict("Rises without MV", f"{clamped.evidence} So the rise is no evidence of gain modulation.")
    return Verdict("No rise shown" if own.tone == "no" else own.label, own.text)
