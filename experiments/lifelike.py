"""Do the biophysical circuit's units fire like a monkey's? It needs CIRCUIT_DATA and scikit-learn."""

import numpy as np
import pandas as pd

import circuit
from circuit.analysis.variability import noise_correlation
from circuit.page.style import AREA_COLOURS, COLOURS, GREY, figure
from experiments._cells import DEFAULT_SEEDS, behaviour, default_sessions, of_each, sessions
from experiments._features import AREAS, features, monkey, suspicion
from experiments._results import write_results

SETTINGS, TRIALS = (0, 0.15), 200
EDGES = np.arange(-0.2, 0.601, 0.01)


def dopamine(recording):
    """The resting rate, and the burst after a problem's first reward: its peak, and its width at half its height."""
    first = ((recording.trials["phase"] == "search") & (recording.trials["reward"] > 0)).to_numpy()
    rates = recording.binned("feedback_time", EDGES)[first][..., recording.units["population"] == "dopamine"]
    rates = rates.mean(axis=(0, 2)) / 0.01
    rest = rates[EDGES[1:] <= 0].mean()
    return {"dopamine_hz": rest, "burst_hz": rates.max(), "burst_s": 0.01 * np.sum(rates > (rest + rates.max()) / 2)}


def correlations(recording):
    return noise_correlation(recording)[[*AREAS]].add_suffix("_correlation").to_dict()


def measure(recording):
    ours = features(recording)
    auc, chance = suspicion(ours, monkey())
    units = ours.assign(chance=chance, population=recording.units["population"])
    return {"units": len(ours), "auc": auc} | correlations(recording) | dopamine(recording), units


def examples(recording):
    """The first six mixed units of each area, so that none is picked for its looks."""
    canvas, panels = figure(2, 6, (10, 3.8), sharex=True)
    edges, paid = np.arange(-1.6, 1.01, 0.05), (recording.trials["reward"] > 0).to_numpy()
    rates = recording.binned("feedback_time", edges) / 0.05
    for area, row in zip(AREAS, panels, strict=True):
        for unit, ax in zip(recording.units.query("area == @area and population == 'mixed'").index, row, strict=False):
            for name, trials, colour in ("reward", paid, COLOURS[2]), ("none", ~paid, COLOURS[4]):
                ax.plot(edges[1:] - 0.025, np.nanmean(rates[trials, :, unit], axis=0), color=colour, label=name, lw=1)
            ax.set_ylim(0)
            for time in -1, -0.6, 0:
                ax.axvline(time, color=GREY, lw=0.5)
        row[0].set_ylabel(f"{area} (Hz)")
    canvas.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)
    canvas.supxlabel("Time from feedback (s). The lines mark the targets, the touch and the feedback", fontsize=10)
    return canvas


def distributions(ours, real):
    names = real.columns.drop("area")
    canvas, panels = figure(2, 5, (10, 4), sharey=True)
    for name, ax in zip(names, panels.flat, strict=True):
        for area in AREAS:
            for units, style, whose in (real, ":", "monkey"), (ours, "-", "circuit"):
                ax.ecdf(
                    units[name][units["area"] == area], ls=style, color=AREA_COLOURS[area], label=f"{area}, {whose}"
                )
        ax.set(xlabel=name.replace("_", " "), xlim=real[name].quantile([0, 0.995]))
    canvas.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    canvas.supylabel("Share of units at or below", fontsize=10)
    return canvas


files = default_sessions()
rows, units = zip(*of_each(measure, files), strict=True)
units, real = pd.concat(units), monkey()
by_kind = units.groupby(["area", "population"])["chance"].agg(share="size", chance="mean")
by_kind["share"] /= by_kind["share"].groupby("area").transform("sum")
conditions = {value: {"set": {"noise_correlation": value}} for value in SETTINGS}
others = sessions(conditions, [5], TRIALS, lambda recording: correlations(recording) | behaviour(recording))
write_results(
    "lifelike",
    "The biophysical circuit's units beside a monkey's",
    [
        "Each unit of ACC and DLPFC that fires at 1 Hz or more is described by "
        "[ten features](../../docs/lifelike.md#how-lifelike-they-are), from the first 300 trials of a default session. "
        f"A cross-validated random forest then tries to tell them from the {len(real)} units of one monkey "
        "(Miranda et al. 2025). Its AUC is 0.5 if it cannot, and 1 if it always can.",
        "The cells' variety was fitted to those same units. So the AUC shows how good that fit is, and it would be "
        "higher against another animal. The seeds are not those of the fit.",
        "Noise correlations come from all 1,000 trials. The dopamine burst is that after a problem's first reward, and "
        "its length is its width at half its height.",
    ],
    {
        "seeds": ("Each seed", pd.DataFrame(rows, pd.Index(DEFAULT_SEEDS, name="seed"))),
        "populations": (
            "Each population's share of its area's units, and the forest's mean belief that one is synthetic",
            by_kind,
        ),
        "sharing": (
            f"Other settings of noise_correlation, in {TRIALS} trials",
            others.droplevel("seed").rename_axis("setting"),
        ),
    },
    {"features": distributions(units, real), "responses": examples(circuit.load(files[0]))},
)
