"""Does the circuit play the problem-solving task, do its spikes carry the model, and do they look real?"""

import pandas as pd

from circuit.commands.parallel import simulate_each
from circuit.simulation.config import resolve
from experiments._agents import summarise
from experiments._results import write_results
from experiments._scores import decoding, firing

# The 10th to 90th percentiles of the ACC and DLPFC units of one monkey in Miranda et al. 2025 (eLife 14:RP106032).
MONKEY = pd.DataFrame(
    [["2.7–27.5", "0.82–1.06", "1.2–3.0", "0.04–0.37"], ["2.7–23.6", "0.90–1.16", "1.3–2.9", "0.00–0.23"]],
    pd.Index(["ACC", "DLPFC"], name="area"),
    ["rate_hz", "cv2", "fano", "trial_correlation"],
)

runs = pd.MultiIndex.from_product([["rate", "spiking"], range(1, 5)], names=["level", "seed"])
scores = simulate_each(
    [resolve("pst", level, 1000, seed) for level, seed in runs],
    lambda recording: (summarise(recording.trials, "pst"), decoding(recording), firing(recording)),
)
behaviour, decoded, fired = zip(*scores, strict=True)
fired = pd.concat(fired, keys=runs).groupby(["level", "area"]).mean()
write_results(
    "circuit_checks",
    "The circuit's behaviour, code and firing",
    [
        "Each row is 1,000 trials at the defaults. Decoding is the correlation of a cross-validated ridge decoder with "
        "the equations, run on the circuit's own choices: each Q and MV from ACC in the second around the stimulus, "
        "RPE from VTA in the 0.5 s after feedback, and MV within search trials from the `mv` cells alone.",
        "The spread of rates, the membrane noise and the drift were set so that firing looks like the monkey's "
        "(Miranda et al. 2025, eLife 14:RP106032). That match is calibrated, not a finding.",
    ],
    {
        "behaviour": ("Behaviour", pd.DataFrame(behaviour, runs)),
        "decoding": ("Decoding, r", pd.DataFrame(decoded, runs)),
        "firing": ("Median unit, averaged over the seeds", fired),
        "monkey": ("A monkey's units, 10th to 90th percentile", MONKEY),
    },
)
