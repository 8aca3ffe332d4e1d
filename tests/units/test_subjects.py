"""Animals that lean their own ways are no evidence of an effect, however many sessions each gives."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind

from circuit.analysis.areas import compare_areas
from circuit.analysis.comparison import contrast
from circuit.analysis.ensemble import ensemble_test
from circuit.analysis.ols import OK
from tests.seeds import seeded

UNITS = pd.DataFrame({"subject": np.repeat(range(4), 200), "recording": np.repeat(range(20), 40), "status": OK})


def mean_differs(rng, units, effect):
    values = effect + rng.normal(0, 0.3, 4)[UNITS["subject"]] + rng.normal(size=800)
    return ensemble_test(values, rng.normal(size=(30, 800)), units).p <= 0.05


def areas_differ(rng, units, effect):
    side = np.tile([0.5, -0.5], 400)
    share = 0.5 + side * (effect / 2 + rng.normal(0, 0.15, 4)[UNITS["subject"]])
    tests = units.assign(area=np.where(side > 0, "A", "B"), significant=rng.random(800) < share)
    return compare_areas(tests, rng.normal(size=(30, 800)))["p"][0] <= 0.05


@pytest.mark.parametrize("test", [mean_differs, areas_differ])
def test_a_lean_in_each_animal_is_no_effect(test):
    rng = np.random.default_rng(seeded())
    assert np.mean([test(rng, UNITS, 0) for _ in range(150)]) <= 0.09  # 0.05 at most, with an SE of 0.018
    assert np.mean([test(rng, UNITS.drop(columns="subject"), 0) for _ in range(60)]) > 0.12
    assert np.mean([test(rng, UNITS, 1) for _ in range(20)]) > 0.75


def test_groups_of_other_animals_get_welchs_error_and_the_same_animals_a_paired_test():
    rng = np.random.default_rng(seeded())
    base, conditions = rng.normal(0, 1, 5), np.repeat(["control", "drug"], 5)
    runs = pd.DataFrame({"condition": conditions, "rate": [*base, *(base + 0.1 + rng.normal(0, 0.01, 5))]})
    apart, paired = (
        contrast(runs.assign(subject=names), case="subject").iloc[1] for names in (range(10), [*range(5)] * 2)
    )
    t = ttest_ind(runs["rate"][5:], base, equal_var=False).statistic
    assert apart["change_high"] - apart["change"] == pytest.approx(2.776 * apart["change"] / t, rel=1e-3)
    assert paired["p"] < 0.001 < 0.3 < apart["p"]
