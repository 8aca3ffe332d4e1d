"""Window counts against integer arithmetic."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from circuit import InputError, Recording

ticks = st.integers(1, 60)


@settings(max_examples=200)
@given(
    spikes=st.lists(ticks, max_size=80),
    events=st.lists(ticks | st.none(), min_size=1, max_size=2).filter(any),
    edges=st.lists(st.integers(-20, 20), min_size=2, max_size=8, unique=True).map(sorted),
    held=st.none() | st.lists(st.tuples(ticks, ticks).map(sorted), max_size=4),
    clock=st.sampled_from(
        [
            (0, 1000, float),
            (0, 30000, float),
            (1e6, 1000, float),
            (1e6, 30000, float),
            (1.7e9, 1000, float),
            (8000, 1000, np.float32),
        ]
    ),
)
def test_counts_match_integer_arithmetic(spikes, events, edges, held, clock):
    origin, rate, dtype = clock

    def seconds(values, dtype=dtype):
        return (origin + np.array(values, float) / rate).astype(dtype)

    recording = Recording(
        pd.DataFrame({"go": seconds(events)}),
        pd.DataFrame({"unit": [0], "area": "ACC"}),
        (seconds(spikes),),
        observed=None if held is None else (seconds(held, float),),
    )
    covered = {tick for start, stop in held or () for tick in range(start, stop)}

    def count(event, start, stop):
        if event is None or (held is not None and not covered >= set(range(event + start, event + stop))):
            return np.nan
        return sum(start <= spike - event < stop for spike in spikes)

    expected = [[[count(event, *pair)] for pair in pairwise(edges)] for event in events]
    np.testing.assert_array_equal(recording.binned("go", np.array(edges) / rate), expected)


def test_bad_requests_name_the_cause(lab):
    recording = Recording(lab.trials.assign(side="left"), lab.tables()["units"], tuple(lab.spikes))
    with pytest.raises(InputError, match="stop after it starts"):
        recording.count("feedback_time", 0.5, 0)
    with pytest.raises(InputError, match="Did you mean 'feedback_time'"):
        recording.count("feedback", 0, 0.5)
    with pytest.raises(InputError, match="must hold numbers"):
        recording.count("side", 0, 0.5)
    with pytest.raises(InputError, match="no spike times"):
        Recording(lab.trials).count("feedback_time", 0, 0.5)
    with pytest.raises(InputError, match="2 entries for 3 units"):
        Recording(lab.trials, recording.units, recording.spikes[:2])
