import tomllib

import pytest

import circuit
from circuit.commands.sweep.grid import expand
from circuit.simulation.config import resolve


def runs_of(text):
    return expand(tomllib.loads(text))


def test_every_combination_gets_its_own_settings():
    runs = runs_of("""
        level = "rate"
        seeds = [4, 7]
        model.alpha = 0.7
        manipulations = [{ kind = "scale", target = "dopamine", strength = 0.5 }]
        [grid]
        alpha = [0.6, 0.9]
        silence.ACC.mv = [0, 0.5]
        [conditions.control]
        [conditions.opto]
        preset = "strong-gain"
        manipulations = [{ kind = "silence", target = "VTA", share = 0.3 }]
    """)
    assert len({run.name for _, run in runs}) == len(runs) == 16
    place, run = runs[-3]
    assert place == {"condition": "opto", "alpha": 0.9, "silence.ACC.mv": 0, "seed": 7}
    manipulations = [
        {"kind": "scale", "target": "dopamine", "strength": 0.5},
        {"kind": "silence", "target": "VTA", "share": 0.3},
        {"kind": "silence", "target": "ACC.mv", "strength": 0},
    ]
    expected = resolve("pst", "rate", seed=7, preset="strong-gain", set={"alpha": 0.9}, manipulations=manipulations)
    assert resolve(config=run.config) == expected


def test_a_run_is_named_by_what_decides_its_result():
    def name(text):
        [(_, run)] = runs_of(f'level = "equations"\n{text}')
        return run.name

    assert name("alpha = 0.5") == name("seeds = 1\ngrid.model.alpha = [0.5]") == name("conditions.a.alpha = 0.5")
    edits = ["", "alpha = 0.5", "seed = 1", "trials = 20", "fit = true", 'preset = "strong-gain"', 'task = "two-step"']
    assert len(set(map(name, edits))) == len(edits)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("grid.alpha = [0.5, 7]", "With alpha = 7"),
        ("grid.alhpa = [0.5]", "Did you mean 'alpha'"),
        ("[gird]\nalpha = [0.5]", "Did you mean 'grid'"),
        ("grid.alpha = 0.5", "needs a list"),
        ("seeds = 0", "needs a list"),
        ("seeds = [1, -1]", "seeds.1"),
        ("seeds = [1, 1]", "twice"),
        ("seeds = 2\ngrid.seed = [5]", "more than one"),
        ("grid.alpha = [0.5]\nconditions.a.model.alpha = 0.6", "more than one"),
        ("conditions.a.silence.XYZ = 1", "With condition = a: .*XYZ"),
        ('preset = ["a", "b"]', "one name"),
        ("seeds = 1_000_000_000_000", "the limit is 20,000"),
        (f"seeds = 10_000\ngrid.trials = {list(range(1, 1000))}", "the limit is 20,000"),
        ('level = "equations"\nanalyze = true', "no units"),
        ("units = 0\nvta_units = 0\nanalyze = true", "no units"),
        ('analyze.model = "ful"', "Did you mean 'full'"),
        ('analyze.regressors = ["rewrad"]', "Did you mean 'reward'"),
        ('analyze.null = "shufle"', "Did you mean 'shuffle'"),
        ('fit.model = "ful"', "Did you mean 'full'"),
        ("grid = [", "not valid"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_anywhere_in_the_file_is_refused_before_any_run(tmp_path, text, cause):
    (tmp_path / "sweep.toml").write_text(text)
    with pytest.raises(circuit.InputError, match=cause):
        circuit.sweep(tmp_path / "sweep.toml", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_missing_compiler_is_refused_before_any_run(tmp_path, monkeypatch):
    monkeypatch.setenv("CXX", str(tmp_path / "absent"))
    with pytest.raises(circuit.InputError, match="compiler"):
        circuit.sweep({"grid": {"level": ["equations", "rate"]}}, tmp_path / "out")
    assert not (tmp_path / "out").exists()
