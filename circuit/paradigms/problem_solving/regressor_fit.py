"""The fit whose variables become the regressors."""

from dataclasses import replace

from circuit.agents.pst import ValueModel
from circuit.analysis.behaviour.intervals import Z
from circuit.analysis.behaviour.session import SessionFit

GAIN = "omega1"
PUBLISHED = ValueModel.model_fields[GAIN].default


def regressor_fit(fit: SessionFit) -> SessionFit:
    """The maximum-likelihood fit, or the best one at the published ω₁ where the choices set ω₁ no upper limit.

    An animal that makes few mistakes shows only the product of α and ω₁. The maximum then lands anywhere along that
    ridge, and a wrong α bends Q and RPE enough for a Q cell to pass as RPE.
    """
    if GAIN not in fit.definition.free or len(fit.free) == 1:
        return fit
    ceiling, published = (
        replace(fit, definition=fit.definition.holding({GAIN: value}))
        for value in (ValueModel.ranges[GAIN].high, PUBLISHED)
    )
    return published if 2 * (fit.best.log_likelihood - ceiling.best.log_likelihood) <= Z**2 else fit
