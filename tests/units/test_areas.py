"""The quick cases of experiments/impostors, for the shares of significant units."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind, ttest_rel

from circuit.analysis.area_sessions import between_sessions
from circuit.analysis.areas import above_chance
from circuit.analysis.units.coding_verdict import coding_verdict
from experiments.impostors import areas
from tests.seeds import seeded


@pytest.fixture
def rng():
    return np.random.default_rng(seeded())


def test_sessions_that_differ_are_no_difference_between_areas(rng):
    layouts = [areas.LAYOUTS[f"{sizes} separate sessions"] for sizes in ("1 and 5", "2 and 2", "2 and 8")]
    # 0.05, SE 0.013.
    assert np.mean([areas.areas_differ(layout, rng) for layout in layouts * 100]) < 0.11
    assert areas.areas_differ(areas.WELL_SAMPLED["5 and 5 separate sessions"] * 4, rng, (0.7, 0.2))  # t about 10


def units(shares, recordings):
    found = np.arange(20) < 20 * np.array(shares)[:, None]
    tests = pd.DataFrame({"significant": found.ravel(), "recording": np.repeat(recordings, 20), "subject": "a"})
    return tests, np.arange(len(tests)) < len(tests) / 2


def test_equal_sessions_get_students_tests():
    first, second = [0.5, 0.75, 0.6], [0.25, 0.4, 0.5]
    assert between_sessions(*units(first + second, range(6)))[0] == pytest.approx(ttest_ind(first, second).pvalue)
    assert between_sessions(*units(first + second, [0, 1, 2] * 2))[0] == pytest.approx(ttest_rel(first, second).pvalue)


def test_an_area_needs_more_than_one_session_or_subject_of_its_own():
    assert np.isnan(between_sessions(*units([0.9, 0.1], [0, 1]))[0])
    tests, in_first = units([0.9, 0.8, 0.1, 0.2], range(4))
    p, status = between_sessions(tests.assign(subject=in_first), in_first)
    assert np.isnan(p) and "only one subject" in status


def test_shared_noise_is_allowed_for_far_out_in_the_tail(rng):
    # With t correlated by 0.3, 30% of units pass together in about 0.6% of sessions.
    t = np.sqrt(0.3) * rng.normal(size=(20_000, 1)) + np.sqrt(0.7) * rng.normal(size=(20_000, 100))
    tests = pd.DataFrame({"significant": np.arange(100) < 30, "recording": 0})
    assert above_chance(tests, t**2) == pytest.approx(((abs(t) > 1.96).sum(1) >= 30).mean(), abs=0.003)  # SE 0.0006


@pytest.mark.parametrize(
    ("found", "sessions", "label"), [(120, 1, "None shown"), (200, 1, "Coding found"), (120, 9, "Coding found")]
)
def test_a_share_that_drift_can_give_is_no_coding_however_many_units(found, sessions, label):
    row = {"variable": "x", "window": "w", "area": "A", "n_significant": found, "n_units": 1000, "p": 1e-9}
    assert coding_verdict(pd.DataFrame([row | {"share": found / 1000, "n_sessions": sessions}])).label == label
