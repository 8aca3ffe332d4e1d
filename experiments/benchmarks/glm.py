"""A Poisson GLM of every unit, beside statsmodels (a fit per unit) and NeMoS (one population fit, by L-BFGS).

All must give the same coefficients to 0.001.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from circuit.analysis.glm import poisson_glm
from experiments.benchmarks._harness import race

SIZES = ((800, 600, 6), (40, 300, 3), (250, 2000, 12))  # units, trials, regressors


def run() -> Iterator[pd.DataFrame]:
    import jax
    import nemos
    import statsmodels.api as sm

    jax.config.update("jax_enable_x64", True)

    def by_statsmodels(counts: np.ndarray, design: np.ndarray) -> np.ndarray:
        columns = sm.add_constant(design)
        return np.array([sm.GLM(unit, columns, sm.families.Poisson()).fit().params for unit in counts.T]).T

    def by_nemos(counts: np.ndarray, design: np.ndarray) -> np.ndarray:
        model = nemos.glm.PopulationGLM(solver_name="LBFGS", solver_kwargs={"tol": 1e-5}).fit(design, counts)
        return np.vstack([model.intercept_, model.coef_])

    for units, trials, regressors in SIZES:
        rng = np.random.default_rng(0)
        design = rng.standard_normal((trials, regressors))
        counts = rng.poisson(np.exp(rng.normal(1.5, 0.6, units) + design @ rng.normal(0, 0.1, (regressors, units))))
        fits = {
            "circuit": lambda *data: poisson_glm(*data).coefficients,
            "statsmodels": by_statsmodels,
            "NeMoS": by_nemos,
        }
        yield race(
            f"{units} units × {trials:,} trials × {regressors} regressors",
            {name: partial(fit, counts.astype(float), design) for name, fit in fits.items()},
            agree=lambda ours, theirs: np.allclose(ours, theirs, rtol=0, atol=1e-3),
            targets={"statsmodels": 2, "NeMoS": 2},
            repeats=3,
        )
