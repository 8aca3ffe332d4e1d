import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import false_discovery_control

from circuit.analysis import ols
from circuit.analysis.permutation import TOO_SLOW, _robust_scores
from circuit.analysis.regress import false_discovery, regress
from circuit.analysis.windows import POST, PRE
from circuit.errors import InputError
from circuit.paradigms.problem_solving.designs import controlled_design, paper_design
from experiments._planted import behaviour, cells, drift
from tests.seeds import seeded


@pytest.fixture
def rng():
    return np.random.default_rng(seeded())


@pytest.fixture
def design(rng):
    return pd.DataFrame(rng.normal(size=(200, 3)) @ (np.eye(3) + 0.5) + 5, columns=["a", "b", "c"])


def test_each_unit_matches_statsmodels_on_its_own_trials(design, rng):
    counts = rng.poisson(5, (200, 4)).astype(float)
    counts[120:, 1] = counts[::3, 2] = counts[7] = design.loc[9, "b"] = np.nan
    single, joint = regress(counts, design).table, regress(counts, design, {"ab": ["a", "b"]}).table
    for unit in range(4):
        fit = sm.OLS(counts[:, unit], sm.add_constant(design), missing="drop").fit()
        ours = single[single["unit"] == unit].set_index("variable")
        np.testing.assert_allclose(ours["t"], fit.tvalues[1:])
        np.testing.assert_allclose(ours["coefficient"], fit.params[1:])
        assert set(ours["n_trials"]) == {fit.nobs}
        assert joint.at[unit, "F"] == pytest.approx(fit.f_test("a = 0, b = 0").fvalue)
        assert joint.at[unit, "t"] == pytest.approx(max(fit.tvalues[["a", "b"]], key=abs))


def test_shuffle_p_is_near_the_parametric_p(design, rng):
    counts = rng.normal(size=(200, 10))
    exact = [sm.OLS(unit, sm.add_constant(design)).fit().pvalues["a"] for unit in counts.T]
    shuffled = regress(counts, design, {"a": ["a"]}, null="shuffle").table["p"]
    np.testing.assert_allclose(shuffled, exact, atol=0.075)  # the SE of 1,000 draws is at most 0.016


def test_joint_score_is_the_sandwich_quadratic_form(rng):
    drawn, left, variance = rng.normal(size=(2, 4, 50)), rng.normal(size=(50, 3)), rng.random((50, 3))
    score, covariance = drawn[1] @ left[:, 2], (drawn[1] * variance[:, 2]) @ drawn[1].T
    expected = score @ np.linalg.solve(covariance, score)
    assert _robust_scores(drawn, left, variance)[1, 2] == pytest.approx(expected, rel=1e-3)


def test_results_do_not_depend_on_units_of_measure_or_offsets(design, rng):
    counts = rng.poisson(5, (200, 20))
    plain, scaled = regress(counts, design).table, regress(counts * 1e3, design * [1e-9, 1e9, 1] + [0, 0, 1e6]).table
    np.testing.assert_allclose(scaled["t"], plain["t"], atol=1e-6)
    np.testing.assert_allclose(scaled["p"], plain["p"], atol=0.011)


@pytest.mark.parametrize(
    ("column", "status"),
    [
        (lambda design: 0.1, ols.CONSTANT),
        (lambda design: design["a"] - 2 * design["b"], ols.COLLINEAR),
        (lambda design: design.index, TOO_SLOW),
        (lambda design: design.index % 2, TOO_SLOW),
    ],
)
def test_untestable_regressor_says_why_and_spares_the_others(design, rng, column, status):
    table = regress(rng.poisson(5, (200, 1)), design.assign(x=column(design))).table.set_index("variable")
    assert table.at["x", "status"] == status
    assert np.isnan(table.at["x", "p"]) and not table.at["x", "significant"]
    assert table.at["c", "status"] == ols.OK


def test_silent_and_briefly_held_units_say_why(design, rng):
    counts = rng.poisson(5, (200, 5)) * [0, 0, 1, 1, 1.0] + [0, 3, 0, 0, 0]
    counts[20:, 2] = counts[:, 3] = np.nan
    table = regress(counts, design, {"a": ["a"]}).table
    assert table["status"].tolist() == [ols.SILENT, ols.SILENT, ols.TOO_SHORT, ols.TOO_SHORT, ols.OK]
    assert table["p"].notna().tolist() == [False] * 4 + [True]


@pytest.mark.parametrize("null", ["circular", "linear", "shuffle"])
@pytest.mark.parametrize("trials", [0, 3, 25])
def test_short_recording_has_no_p(design, rng, null, trials):
    table = regress(rng.poisson(5, (trials, 2)), design[:trials], null=null).table
    assert set(table["status"]) == {ols.TOO_SHORT} and table["p"].isna().all()


def test_borrowing_needs_enough_sessions(design, rng):
    with pytest.raises(InputError, match="at least 19 other sessions"):
        regress(rng.poisson(5, (200, 2)), design, null="sessions", others=[design] * 5)


@pytest.mark.parametrize("null", ["circular", "linear", "sessions", "shuffle"])
def test_only_shuffling_takes_drift_for_coding(rng, null):
    slow = [pd.DataFrame(drift(300, 1, rng, memory=30), columns=["x"]) for _ in range(40)]
    found = [
        regress(rng.poisson(abs(20 + rng.normal(size=(300, 60)).cumsum(0))), x, null=null, others=others, draws=300)
        for x, others in ((slow[place], slow[:place] + slow[place + 1 :]) for place in range(40))
    ]
    share = np.mean([each.table["significant"] for each in found])
    assert share > 0.3 if null == "shuffle" else 0.015 < share <= 0.085  # 5%, with an SE under 0.9 points


def test_window_search_is_inside_the_null(design, rng):
    counts = rng.poisson(5, (200, 6, 1500)).astype(float)
    counts[:, 4, :20] += 6 * design[["a"]].to_numpy()
    table = regress(counts, design[["a"]]).table
    assert table["significant"][:20].all() and set(table["preferred"][:20]) == {4}
    assert table["significant"][20:].mean() == pytest.approx(0.05, abs=0.025)  # the SE is 0.006


def test_units_lost_partway_keep_the_level(rng):
    shares = []
    for _ in range(20):
        counts = rng.poisson(8 * drift(400, 60, rng, 0.5)).astype(float)
        counts[np.arange(400)[:, None] > rng.choice([100, 200, 300, 400], 60)] = np.nan
        shares.append(regress(counts, pd.DataFrame(drift(400, 1, rng, memory=15))).table["significant"].mean())
    assert np.mean(shares) <= 0.08  # 5%, with an SE of 0.7 points


@pytest.mark.parametrize("window", [PRE, POST])
def test_plain_cells_fool_only_the_papers_design(rng, window):
    controlled, paper = [], []
    for seed in range(8):
        trials = behaviour(400, seeded(seed))
        chosen = trials[["choice"]].to_numpy() == np.arange(200) % 4
        rates = np.hstack([cells(1 + 7 * (trials["phase"] == "search"), 200), 1 + 9 * chosen])
        counts = rng.poisson(np.repeat(rates[:, None], 2, axis=1))
        groups = (design := controlled_design(trials, trials, window)).groups
        tested = {name: groups[name] for name in ("Q", "RPE", "MV")}
        controlled.append(regress(counts, design.columns, tested, draws=99, seed=seed).table)
        paper.append(regress(counts, *paper_design(trials, trials), draws=99).table)
    ours, theirs = (
        pd.concat(tables).assign(kind=lambda t: t["unit"] // 200).groupby(["kind", "variable"])["significant"].mean()
        for tables in (controlled, paper)
    )
    assert ours.max() <= 0.08  # the largest of six shares of 5%, each with an SE of 0.6 points
    assert min(theirs[0, "MV"], theirs[1, "Q"]) > 0.9


def test_the_coefficient_of_q_is_the_cells_slope(rng):
    trials = behaviour(2000, seeded())
    columns, groups = controlled_design(trials, trials)
    row = regress(rng.normal(7 * trials[["q_2"]], 0.01), columns, {"Q": groups["Q"]}, draws=19).table.iloc[0]
    assert (row["column"], row["df"]) == ("q_2", 3)
    assert row["coefficient"] == pytest.approx(7, rel=0.1)  # the four Q's spreads differ, which moves it by 2% (SE)


def test_the_last_outcome_is_that_of_the_last_trial_with_a_choice():
    trials = behaviour(40, seeded()).assign(reward=np.arange(40) % 2)
    trials.loc[2, ["choice", "reward"]] = [-1, 0]
    np.testing.assert_array_equal(controlled_design(trials, trials).columns["last_error"][:6], [0, 1, np.nan, 0, 0, 1])


def test_negative_control(data):
    counts = pd.read_csv(data / "negative_control" / "counts.csv").to_numpy()
    sessions = pd.read_csv(data / "negative_control" / "values.csv").groupby("session")[["q_0", "q_1"]]
    tests = pd.concat(regress(counts, values).table for _, values in sessions)
    assert tests["p"].notna().all()
    assert tests.groupby("variable")["significant"].mean().max() <= 0.07


def test_false_discovery_matches_scipy_and_skips_untested_units(rng):
    p = pd.Series(rng.random(50) ** 3).round(2).mask(rng.random(50) < 0.2)
    ours = false_discovery(p)
    np.testing.assert_allclose(ours.dropna(), false_discovery_control(p.dropna()))
    assert ours.isna().equals(p.isna())
