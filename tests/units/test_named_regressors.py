import numpy as np
import pandas as pd
import pytest

import circuit


@pytest.mark.parametrize(("regressor", "used"), [("choice", 180), ("Choice", 180), ("outcome", 200)])
def test_minus_one_is_an_omission_only_among_the_options(regressor, used):
    rng = np.random.default_rng(0)
    choice = np.where(np.arange(200) % 10, rng.integers(2, size=200), -1)
    trials = pd.DataFrame({"choice": choice, "outcome": rng.choice([-1, 1], 200)})
    recording = circuit.Recording(trials, pd.DataFrame({"unit": ["a"], "area": "ACC"}), counts=rng.poisson(5, (200, 1)))
    assert circuit.analyze(recording, regressors=regressor).units["n_trials"].tolist() == [used]
