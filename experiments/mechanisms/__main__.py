import pandas as pd

from circuit import Power
from circuit.report.power import needed_table, plot_confusion
from circuit.simulation.config import resolve
from experiments._cells import of_each, strong_gain_sessions
from experiments._results import write_results
from experiments.mechanisms import driven, watched

files = strong_gain_sessions()
keys = [(name, session) for name, own in files.items() for session in range(len(own))]
names, size = ["mechanism", "session"], {"units": watched.PAPERS_UNITS, "trials": watched.PAPERS_TRIALS}
wholes, marks, verdicts, cut = zip(
    *of_each(watched.measure, [file for own in files.values() for file in own]), strict=True
)
wholes, marks = (pd.DataFrame(each, pd.MultiIndex.from_tuples(keys, names=names)) for each in (wholes, marks))
verdicts = pd.concat(verdicts, keys=keys, names=names).reset_index(names).groupby(["mechanism", "units"], sort=False)
shown = (
    verdicts[["shown", "slope only"]].mean().assign(ensembles=verdicts.size(), sessions=verdicts["session"].nunique())
)
cut = pd.concat(cut, keys=keys, names=["rival", "session"]).reset_index(["rival", "session"]).reset_index(drop=True)
power = Power.of_rivals(cut, resolve(level="biophysical", preset="strong-gain"), "DLPFC")
at_size = power.table.query("units == @size['units'] and trials == @size['trials']")
found = driven.simulate()
held = driven.signatures(found)
write_results(
    "mechanisms",
    "Five mechanisms, and what tells them apart",
    [
        f"**MV held at a level.** {len(driven.SEEDS)} seeds of {driven.TRIALS} quick trials for each row, with values "
        "of 0.2 and 0.4 and no learning. `beta` has a 95% interval; the equations give 9.9, 6.9 and 2.7 at an MV of "
        "0, 0.7 and 1. The rate (Hz), slope (Hz for each unit of Q), Fano factor and noise correlation are those of "
        "DLPFC's value cells, in the 0.4 s before the targets. Each mechanism is calibrated at an MV of 1, and "
        "`balanced` and `subtractive` also share the MV at which they start to act. All else is predicted.",
        "**Recording only.** Sessions of 1,500 short trials under `strong-gain`, each with its own wiring. An "
        "ensemble is a separate set of DLPFC units of any tuning. The ensembles of one session share its trials, so "
        "`sessions` counts the independent cases. [The manual](../../docs/mechanisms.md#telling-them-apart) defines "
        f"the marks. The paper has about {size['units']} DLPFC units. It gives no count of trials, and "
        f"{size['trials']} stands in.",
        f"**Which experiment is best.** Each has two blocks of {driven.TRIALS} trials and {driven.UNITS} DLPFC units, "
        "whose value units are taken as known. The mechanism is named from the difference between the blocks.",
    ],
    {
        "held": ("MV held at a level", held.xs("no drug", level="drug").sort_index(level="mv", sort_remaining=False)),
        "drugs": (
            "The change that each drug makes",
            held.sub(held.xs("no drug", level="drug").reindex(held.index.droplevel("drug")).to_numpy())
            .drop(index="no drug", level="drug")
            .drop(columns=["low", "high"]),
        ),
        "sessions": ("Recording only: means over sessions", wholes.groupby("mechanism", sort=False).mean()),
        "marks": ("Recording only: late search against early", marks.groupby("mechanism", sort=False).mean()),
        "gain_verdict": ("Recording only: the gain verdict", shown),
        "pairs": (
            "Recording only: power for each pair at the paper's size",
            at_size[["test", "power", "low", "high", "stretches", "wrong"]],
        ),
        "needed": (
            "Recording only: trials for 80% power, by units",
            needed_table(power.table).T.rename_axis("pair").rename(columns=str),
        ),
        "experiments": ("Which experiment is best", driven.candidates(found)),
    },
    {"confusion": plot_confusion(power.confusion, **size)},
)
