"""The stages that set how far one outcome moves Q and MV."""

import numpy as np
import pandas as pd

from circuit.network.biophysical.fitted import Fitted
from experiments.calibrate_cells.drills import imposed
from experiments.calibrate_cells.solver import each, fresh_seeds

START = 0.4  # every target's Q, as after a signal to change
DOSES = np.array([0.1, 0.25, 0.45, 0.65, 0.85, 1.1, 1.4, 1.8])
CHOICES, REWARDS = np.tile([0, 1, 2, 3], 10), np.repeat([0, 1] * 5, 4)
ERRORS = REWARDS - START


def _step(changes: np.ndarray, rewarded: int) -> float:
    """The change for each unit of prediction error."""
    return float(np.mean((changes / ERRORS)[rewarded == REWARDS]))


def values(fitted: Fitted) -> pd.DataFrame:
    """The learning rate at each strength of potentiation and of depression. The circuit reads this curve backward."""
    ltp, ltd = (fitted[name][-1] * DOSES / DOSES[-1] for name in ("ltp", "ltd"))

    def rates(job: tuple[float, float, int]) -> tuple[float, float]:
        tried = fitted | {"alpha by ltp": [0, 1], "alpha by ltd": [0, 1], "ltp": [0, job[0]], "ltd": [0, job[1]]}
        drill = imposed(tried, job[2], {"q0": START, "alpha": 1}, CHOICES, REWARDS, lead=1.12)
        changes = drill.learned([f"ACC.value[{choice}]" for choice in CHOICES])
        return _step(changes, 1), _step(changes, 0)

    up, down = np.transpose(each(rates, zip(ltp, ltd, fresh_seeds(len(DOSES)), strict=True)))
    table = pd.DataFrame({"ltp": ltp, "alpha by ltp": up, "ltd": ltd, "alpha by ltd": down})
    fitted |= {name: [0, *column.cummax().round(4)] for name, column in table.items()}
    return table


def modulation(fitted: Fitted) -> pd.DataFrame:
    """MV's steps and forgetting, each from a start that leaves it room, while Q learns at its usual rate."""
    model = {"q0": START, "alpha": 0.9, "mv_reset": 0.6, "alpha_plus": -0.6, "alpha_minus": 0.5, "forgetting": 0.2}

    def steps(seed: int) -> tuple[float, float, float]:
        drill = imposed(fitted, seed, model, CHOICES, REWARDS, lead=1.12)
        changes, others = drill.learned(["ACC.mv"] * len(CHOICES)), [f"ACC.value[{3 - each}]" for each in CHOICES]
        return _step(changes, 1), -_step(changes, 0), -drill.learned(others).mean() / START

    rows = []
    for _ in range(3):
        plus, minus, forgetting = np.mean(each(steps, fresh_seeds()), axis=0)
        rows.append({"alpha_plus": plus, "alpha_minus": minus, "forgetting": forgetting})
        changes = {
            "lowering": model["alpha_plus"] / plus,
            "raising": model["alpha_minus"] / minus,
            "spikes in feedback": np.log1p(-forgetting) / np.log1p(-model["forgetting"]),
        }
        fitted |= {name: float(f"{fitted[name] * change:.3g}") for name, change in changes.items()}
    return pd.DataFrame(
        [{name: model[name] for name in rows[0]}, rows[-1]], pd.Index(["target", "measured"], name="last round")
    )
