"""A task's rules mean what they do in Python, at every level, and a faulty task or agent gets a clear message."""

import math

import numpy as np
import pandas as pd
import pytest
from pydantic import Field

import circuit
from circuit.simulation.session import generators
from tests.seeds import seeded


class Everything(circuit.Task):
    """With names that Brian2 has its own uses for."""

    prices: tuple[float, ...] = (0.3, 1.5, 2.5)
    generous: bool = True

    options = 3
    state = {"t": 0, "total": 0.25, "block": 0}
    cues = {"amp": "delay", "second": "outcome"}
    rules = """
        amp = trial % 3 == 0 or not 0.2 < lot <= 0.9
        goal = goals[block]
        second = choice if amp else -choice
        cost = max(prices[choice] / 2, min(total, 1), 0.5) ** 2 + exp(-lot) + (second - 1) // 2 + second % 2
        reward = generous and (choice == goal or pays[choice])
        total += cost - floor(total)
        full = t >= 2
        t = (t + 1) * (not full)
        block += full
    """

    def draw(self, trials, rng):
        draws = {
            "lot": rng.random(trials),
            "goals": rng.integers(3, size=trials),
            "pays": rng.random((trials, 3)) < 0.3,
        }
        return draws | {"forced": np.where(np.arange(trials) % 5, -1, 2)}


OMITTING = {"manipulations": [{"kind": "silence", "target": "DLPFC", "share": 0.2}]}


@pytest.mark.parametrize(("level", "settings"), [("equations", {}), ("rate", OMITTING)])
def test_rules_mean_what_they_do_in_python(level, settings):
    trials = circuit.simulate(Everything, level, 60, seeded(), **settings).trials
    drawn = Everything().draw(60, generators(seeded())["task"])
    space = dict(Everything()) | Everything.state | {"exp": math.exp, "floor": math.floor, "goals": drawn["goals"]}
    for trial, row in trials.iterrows():
        assert [row[name] for name in Everything.state] == pytest.approx([space[name] for name in Everything.state])
        if row["choice"] >= 0:  # an omission leaves the task as it was
            space |= {"trial": trial, "choice": row["choice"], "lot": drawn["lot"][trial], "pays": drawn["pays"][trial]}
            exec("if True:" + Everything.rules, space)
            names = ["amp", "goal", "second", "cost", "reward"]
            assert row[names].tolist() == pytest.approx([float(space[name]) for name in names])
    assert set(trials["choice"][::5]) - {-1} == {2}
    assert (trials["choice"] < 0).any() == (level == "rate")


class Cued(circuit.Task):
    """The best option moves at a cue, which resets the circuit's values as the signal to change does."""

    agent = "value-model"
    cues = {"change": "start"}
    rules = """
        change = trial % 6 == 0
        reward = choice == trial // 6 % 2
    """


def test_the_circuit_resets_at_a_tasks_own_cue_also_in_a_replay():
    played = circuit.simulate(Cued, "equations", 60, seeded())
    for recording in played, circuit.simulate(level="rate", replay=played):
        values = recording.trials.groupby("change")["true_q_0"].std()
        assert values[1] < 0.02 and values[0] > 0.2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rules": "paid = choice == 1"}, "must define reward"),
        ({"rules": "reward = choise == 1"}, "Did you mean 'choice'"),
        ({"rules": "reward = choice =="}, "syntax error"),
        ({"rules": "reward = __import__('os').getpid()"}, "cannot use"),
        ({"rules": "reward = rand() < 0.5"}, "add a list to `draw`"),
        ({"rules": "if choice: reward = 1"}, "a if test else b"),
        ({"rules": "x = 1\nx += 1\nreward = x"}, "list it in `state`"),
        ({"rules": "reward = 2 * choice"}, "reward of 0 or 1"),
        ({"rules": "x = 1 / (trial - 3)\nreward = 1"}, "x did not stay finite"),
        ({"rules": "choice = 1\nreward = 1"}, "cannot be assigned"),
        ({"state": {"wait": 0}}, "two meanings"),
        ({"draw": lambda self, trials, rng: {"lot": 0.5}}, "for each trial"),
        ({"options": 1}, "2 to 32 options"),
        ({"agent": "value-model"}, "needs change before the choice"),
        ({"__annotations__": {"alpha": float}, "alpha": 0.1}, "have a parameter alpha"),
    ],
)
def test_a_faulty_task_is_refused(changes, message):
    task = type("Faulty", (circuit.Task,), {"__module__": __name__, "rules": "reward = choice == 1"} | changes)
    with pytest.raises(circuit.InputError, match=message):
        circuit.simulate(task, "equations", 50)


class Habit(circuit.Agent):
    strength: float = Field(2, ge=0, le=20)

    variables = {"last": "option"}

    def choose(self, trial, logits):
        logits[0] = self.strength * self.last[0]

    def learn(self, trial):
        self.last[0] = trial.choice == 0


class Clairvoyant(Habit):
    def choose(self, trial, logits):
        logits[trial.choice] = 10


class Overreaching(Habit):
    def learn(self, trial):
        self.last[trial.choice + 1] = 1


class Unbounded(Habit):
    strength: float = 2


class Stubborn(circuit.QLearner):
    def learn(self, trial):
        pass


CHOICES = pd.DataFrame({"choice": [0, 1, 1, 0] * 5, "reward": [1, 0] * 10})


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        (Clairvoyant, "reads 'choice', which is not there"),
        (Overreaching, "past the end"),
        (Unbounded, "two bounds"),
    ],
)
def test_a_faulty_agent_is_refused(agent, message):
    with pytest.raises(circuit.InputError, match=message):
        _ = circuit.fit(CHOICES, model=agent, compare=False).estimates


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        (Habit, "cannot carry out"),
        (Stubborn, "cannot carry out"),
        (circuit.QLearner(bias=1), "bias has no counterpart"),
    ],
)
def test_a_circuit_never_ignores_part_of_an_agent(agent, message):
    with pytest.raises(circuit.InputError, match=message):
        circuit.simulate("bandit", "rate", agent=agent)


def test_compiled_code_follows_a_value_that_it_reads():
    def agent(logit):
        class Constant(Habit):
            def choose(self, trial, logits):
                logits[0] = logit

        return Constant()

    odds = [agent(logit).latents(CHOICES, circuit.BanditTask())["p_0"][0] for logit in (0.0, math.log(3))]
    assert odds == pytest.approx([0.5, 0.75])


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("absent.py:Task", "", "Cannot read"),
        ("mine.py:Tsak", "import circuit\nclass Task(circuit.Task): ...", "Did you mean 'Task'"),
        ("mine.py:Task", "\n1 / 0", r"mine.py, line 2: ZeroDivisionError"),
        ("mine.py:Task", "Task = 3", "is not a task"),
    ],
)
def test_a_faulty_file_is_refused(name, source, message, tmp_path):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(circuit.InputError, match=message):
        circuit.simulate(str(tmp_path / name), "equations")
