"""What does each agent, alone, look like in the history regression?"""

import numpy as np
import pandas as pd

import circuit
from circuit.page.style import figure
from circuit.paradigms.two_step.agent import Mixture
from circuit.paradigms.two_step.plots.history import plot_history
from experiments._agents import rat
from experiments._results import write_results

rng = np.random.default_rng(0)
AGENTS = {
    "model-based": {"beta_mb": 3.2},
    "model-based, one port": {"beta_mb": 3.2, "update_both_ports": False},
    "model-free": {"beta_mf": 3.2},
    "common-stay, uncommon-switch": {"beta_csus": 1.0},
    "perseveration": {"beta_persev": 1.5},
    "bias": {"bias": 1.0},
}
models = {name: Mixture(**{"beta_mb": 0, "beta_persev": 0} | values) for name, values in AGENTS.items()}
data = pd.concat(rat(model, [1000] * 100, rng, subject=name) for name, model in models.items())
fit = circuit.fit(data)

canvas, panels = figure(2, 3, sharey=True)
for ax, (_, rows) in zip(panels.flat, fit.history.groupby("subject", sort=False), strict=True):
    plot_history(rows, ax, legend=False)
canvas.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
weights = ["beta_mb", "beta_mf", "beta_csus", "beta_persev", "bias"]
write_results(
    "pure_agents",
    "Pure agents in the two-step task",
    "Each agent plays 100 sessions of 1,000 trials alone. The planner has a high model-based index and a model-free "
    "index near zero, and the model-free learner has the reverse. The other agents move neither index. In each panel, "
    "“data” is the pure agent and “model” is the five-agent mixture that was fitted to it. That mixture updates both "
    "ports, so it explains the one-port planner with a smaller weight.",
    tables={
        "indices": (
            "Indices",
            fit.indices[["subject", "model_based", "model_based_se", "model_free", "model_free_se"]],
        ),
        "weights": ("Fitted weights", fit.estimates[["subject", *weights]]),
    },
    figures={"history": canvas},
)
