"""Four small routines beside the library calls that could replace them.

A library's first use costs its import, which is timed in a process that has already imported the analyses. Set that
against the whole commands in the `analyze` section.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd

from circuit.analysis.holm import holm
from circuit.analysis.regress import false_discovery
from circuit.analysis.ridge import FOLDS, PENALTIES, ridge_decode
from circuit.paradigms.two_step.history import logistic
from experiments.benchmarks._harness import command, race, spread

IMPORT = """
import time, circuit.commands.analyze, circuit.paradigms.problem_solving.findings, matplotlib.figure, numba
start = time.perf_counter()
import {}
print(time.perf_counter() - start)
"""
MODULES = ["scipy.stats", "statsmodels.stats.multitest", "statsmodels.discrete.discrete_model", "sklearn.linear_model"]


def run():
    from scipy.stats import false_discovery_control
    from sklearn.linear_model import RidgeCV
    from sklearn.model_selection import cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from statsmodels.discrete.discrete_model import Logit
    from statsmodels.stats.multitest import multipletests

    rng = np.random.default_rng(0)
    p = pd.Series(rng.random(1000) ** 4)
    contenders = {"circuit": partial(false_discovery, p), "SciPy": partial(false_discovery_control, p)}
    yield race("False discovery, 1,000 tests", contenders, agree=np.allclose)
    contenders = {"circuit": partial(holm, p), "statsmodels": lambda: multipletests(p, method="holm")[1]}
    yield race("Holm, 1,000 tests", contenders, agree=np.allclose)

    design = rng.choice([-0.5, 0, 0.5], (6000, 20))
    chosen = (design @ rng.normal(size=20) > rng.logistic(size=6000)).astype(float)
    contenders = {
        "circuit": lambda: logistic(design, chosen)[0],
        "statsmodels": lambda: Logit(chosen, design).fit(disp=False).params,
    }
    yield race("Logistic regression, 6,000 trials × 20 weights", contenders, agree=np.allclose)

    targets = rng.normal(size=(1000, 6))
    counts = rng.poisson(np.exp(1 + targets @ rng.normal(0, 0.1, (6, 400))))
    decoder = make_pipeline(StandardScaler(), RidgeCV(PENALTIES * 800, alpha_per_target=True))
    contenders = {
        "circuit": partial(ridge_decode, counts, targets),
        "scikit-learn": partial(cross_val_predict, decoder, counts, targets, cv=FOLDS),
    }
    yield race("Ridge decoding, 400 units × 1,000 trials", contenders, agree=partial(np.allclose, atol=0.15))

    seconds = {name: [float(command(sys.executable, "-c", IMPORT.format(name))) for _ in range(5)] for name in MODULES}
    yield pd.DataFrame({"import": MODULES, "seconds": map(spread, seconds.values())})
