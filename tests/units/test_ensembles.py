from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from circuit.analysis.areas import chi_square_p, compare_areas, proportions
from circuit.analysis.ensemble import ensemble_test
from circuit.analysis.ols import SILENT, TOO_SHORT
from circuit.analysis.regress import regress
from circuit.paradigms.problem_solving.selectivity import selectivity
from experiments._planted import behaviour, drift
from tests.seeds import seeded


@pytest.fixture
def rng():
    return np.random.default_rng(seeded())


@pytest.mark.parametrize(("statistic", "p"), [(27.7228088, 1.40e-7), (19.6090119, 9.50e-6)])
def test_the_papers_chi_square_tails(statistic, p):
    assert chi_square_p(statistic) == pytest.approx(p, rel=2e-3)


def area_tests(counts, design):
    table, draws = regress(counts, design)
    areas = np.repeat(["ACC", "DLPFC"], counts.shape[1] // 2)
    return table.assign(area=areas, recording="one", p_fdr=1.0, p_shuffle=1.0), draws["x"]


def test_independent_units_get_pearsons_test_however_strongly_they_code(rng):
    design = pd.DataFrame({"x": rng.normal(size=300)})
    codes = np.append(np.arange(100) < 70, np.arange(100) < 25)
    tests, draws = area_tests(rng.normal(size=(300, 200)) + 5 * design.to_numpy() * codes, design)
    row, pearson = compare_areas(tests, draws).iloc[0], pd.crosstab(tests["area"], tests["significant"])
    assert row["p_independent"] == pytest.approx(chi2_contingency(pearson, correction=False).pvalue)
    # From 200 draws the design effect has an SE of 0.1.
    assert row["design_effect"] < 1.5 and row["p"] < 1e-3
    assert (proportions(tests, draws)["p"] < 1e-4).all()


def test_copies_of_a_unit_count_once(rng):
    design = pd.DataFrame({"x": rng.normal(size=300)})
    counts = rng.normal(size=(300, 40)) + design.to_numpy() * (np.arange(40) < 12)
    once, tenfold = (compare_areas(*area_tests(each, design)).iloc[0] for each in (counts, counts.repeat(10, axis=1)))
    assert tenfold["chi_square"] == pytest.approx(10 * once["chi_square"])
    assert tenfold["design_effect"] == pytest.approx(10 * once["design_effect"], rel=0.2)


def test_sessions_that_disagree_are_not_outvoted_by_their_units(rng):
    sessions = np.repeat(np.arange(6), 100)
    values, draws = np.array([3, -1, 2, -2, 1, 0.0])[sessions], rng.normal(0, 0.1, (100, 600))
    assert (
        ensemble_test(values, draws).p
        < 0.001
        < 0.3
        < ensemble_test(values, draws, pd.DataFrame({"recording": sessions})).p
    )


def test_selectivity_follows_its_definition():
    trials = behaviour(300, seeded())
    tuning = np.array([1.0, 4, 2, 9])
    rates = tuning[trials["choice"]] * np.where(trials["phase"] == "repetition", 3, 1)
    norm = np.sqrt(sum((a - b) ** 2 for a, b in combinations(tuning, 2)))
    row = selectivity(rates[:, None], trials).table.iloc[0]
    assert row[["search", "repetition", "index"]].tolist() == pytest.approx([norm, 3 * norm, 0.5], rel=1e-5)


def test_selectivity_says_why_a_unit_has_none(rng):
    rates = rng.poisson(5, (300, 3)) * [0, 1, 1.0]
    rates[8:, 1] = np.nan
    table = selectivity(rates, behaviour(300, seeded())).table
    assert table["status"].tolist() == [SILENT, TOO_SHORT, "ok"]
    assert table["index"].notna().tolist() == [False, False, True]


def test_unchanged_tuning_gives_no_index_and_drift_no_verdict(rng):
    rows = []
    for seed in range(40):
        trials = behaviour(400, seeded(seed))
        repeating = (trials["phase"] == "repetition").to_numpy()[:, None]
        tuning = rng.standard_normal((4, 40))[trials["choice"]]
        rates = {
            "same": 5 * np.exp(0.1 * tuning),
            "drift": 5 * drift(400, 40, rng),
            "shared": 5 * np.exp(0.03 * tuning) * drift(400, 1, rng, memory=0.1),
            "deeper": 5 * np.exp(0.3 * tuning * (1 + 0.5 * repeating)),
        }
        found = selectivity(rng.poisson(np.hstack(list(rates.values()))).astype(float), trials, seed)
        rows += [(name, *found.test(slice(40 * place, 40 * place + 40))) for place, name in enumerate(rates)]
    tests = pd.DataFrame(rows, columns=["kind", *found.test()._fields]).set_index("kind")
    assert abs(tests.loc["same", "mean"].mean()) < 0.025  # the SE is 0.005
    assert tests.loc["drift", "mean"].mean() > 0.05
    assert (tests.loc[["same", "drift", "shared"], "p"] <= 0.05).mean() <= 0.14  # 5%, with an SE of 2 points
    assert (tests.loc["deeper", "p"] <= 0.05).mean() >= 0.9
