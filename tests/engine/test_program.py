import os
import platform
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from circuit.engine import cache, events
from circuit.engine.blueprint import Blueprint, Connection, Group
from circuit.engine.program import execute
from circuit.errors import CircuitError, InputError

STEP, CELLS = 2.0**-10, 77


def exact_network():
    """Every number in it is a short binary fraction, so float32 and float64 must give the same spikes."""
    rng = np.random.default_rng(0)
    pre, post = np.nonzero(rng.random((CELLS, CELLS)) < 0.2 * (np.arange(CELLS) % 5 > 0)[:, None])
    cells = Group(CELLS, "dv/dt = drive : 1\ndrive : Hz", STEP, "v > 1", "v = 0\nsent = stream(i - 1, t_in_timesteps)")
    synapses = Connection("cells", "cells", pre, post, STEP, "w : 1", on_pre="v_post += w")
    values = {"cells.drive": rng.integers(8, 64, CELLS), "synapses.w": rng.integers(-8, 8, len(pre)) / 64}
    return Blueprint({"cells": cells, "synapses": synapses}, 40.0), values


def spikes(stock=False):
    with execute(*exact_network(), seed=0, stock=stock) as run:
        return np.fromfile(run.events, np.uint32).reshape(-1, 2)


def test_tuned_templates_give_stock_brian2s_very_spikes():
    tuned = spikes()
    assert len(tuned) > 50_000
    assert tuned[:, 0].max() == CELLS - 2  # the cell labelled -1 is not streamed
    assert np.array_equal(tuned, spikes(stock=True))


def test_a_blow_up_is_an_error():
    blueprint, values = exact_network()
    with pytest.raises(CircuitError, match=r"blew up.*cells\.v"), execute(blueprint, values | {"cells.v": np.nan}, 0):
        pass


def test_an_unknown_variable_is_named():
    with pytest.raises(InputError, match=r"cells\.drive"), execute(exact_network()[0], {"cells.driv": 1}, 0):
        pass


def test_a_faulty_equation_is_quoted():
    blueprint = Blueprint({"cells": Group(1, "dv/dt = nonsense : 1", STEP)}, 1.0)
    with pytest.raises(CircuitError, match="nonsense"), execute(blueprint, {}, 0):
        pass


def test_unsorted_synapses_are_refused():
    with pytest.raises(InputError, match="sorted"):
        Connection("a", "a", np.array([1, 0]), np.array([0, 1]), STEP, on_pre="v += 1")


def test_no_compiler_says_what_to_install(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(InputError, match=r"apt install g\+\+"):
        spikes()


@pytest.mark.skipif(platform.machine() != "x86_64", reason="AVX2 is an x86 instruction set")
def test_builds_with_avx2_alone_and_no_vector_maths_in_a_path_with_spaces(monkeypatch, tmp_path):
    import circuit
    from circuit.analysis.behaviour.summary import summarise

    monkeypatch.setenv("CIRCUIT_CXXFLAGS", "-march=haswell -fno-finite-math-only")
    monkeypatch.setenv("CIRCUIT_CACHE", str(tmp_path / "café cache"))
    recording = circuit.simulate(trials=40, seed=1)
    (program,) = tmp_path.glob("*/programs/*/main")
    assert b"libmvec" not in program.read_bytes()
    assert summarise(recording.trials, "pst")["repetition_accuracy"] > 0.85
    assert np.mean([len(train) for train in recording.spikes]) / recording.trials["stop_time"].max() == pytest.approx(
        11, abs=1.5
    )


class TestCache:
    @pytest.fixture
    def fetch(self, monkeypatch, tmp_path):
        monkeypatch.setenv("CIRCUIT_CACHE", str(tmp_path))

        def fetch(key):
            def build(entry):
                fetch.builds.append(key)
                (entry / "main").write_bytes(b"x" * 1000)

            copy = tmp_path / os.urandom(6).hex()
            cache.fetch(key, build, copy)
            return (copy / "main").read_bytes()

        fetch.builds = []
        return fetch

    def test_runs_that_start_together_share_one_build(self, fetch):
        with ThreadPoolExecutor(6) as pool:
            assert set(pool.map(fetch, ["a"] * 6)) == {b"x" * 1000}
        assert fetch.builds == ["a"]

    @pytest.mark.parametrize("damage", [lambda file: file.write_bytes(b"y" * 1000), lambda file: file.unlink()])
    @pytest.mark.parametrize("name", ["main", "checksum"])
    def test_a_damaged_entry_is_rebuilt(self, fetch, damage, name):
        fetch("a")
        damage(cache.cache_folder() / "a" / name)
        assert fetch("a") == b"x" * 1000
        assert fetch.builds == ["a", "a"]

    def test_the_least_recently_used_entry_goes_at_the_size_limit(self, fetch, monkeypatch):
        monkeypatch.setattr(cache, "SIZE_LIMIT", 2500)
        fetch("a"), fetch("b")
        os.utime(cache.cache_folder() / "b", (0, 0))
        fetch("c")
        assert {entry.name for entry in cache.cache_folder().iterdir() if entry.is_dir()} == {"a", "c"}


def test_events_are_sorted_by_label_across_chunks(monkeypatch, tmp_path):
    monkeypatch.setattr(events, "CHUNK", 100)
    labels, steps = np.random.default_rng(0).choice([0, 1, 299], 1234), np.arange(1234) + 2**31
    np.column_stack([labels, steps]).astype(np.uint32).tofile(tmp_path / "events")
    for label, times in enumerate(events.times_by_label(tmp_path / "events", 301, lambda steps: steps / 2)):
        assert np.array_equal(times, steps[labels == label] / 2)
