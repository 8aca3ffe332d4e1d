"""The one container for a recording, synthetic or real."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from circuit.errors import InputError, unknown
from circuit.recording import clocks
from circuit.recording.columns import numbers
from circuit.recording.filters import Filters, parse_filters
from circuit.recording.limits import check_limit
from circuit.recording.mapped import one_at_a_time
from circuit.recording.names import TIMES, find
from circuit.recording.order import anchor, session_numbers
from circuit.recording.provenance import Provenance
from circuit.recording.recognition import simulated_task, task_of
from circuit.recording.signal import Signal
from circuit.recording.values import widen
from circuit.references import name_of
from circuit.tasks import events
from circuit.tasks.task import Task

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """Trials, and the units that were recorded during them. Times are in seconds.

    Attributes
    ----------
    trials
        A row per trial, in order. Choices count from 0, and -1 is an omission.
    units
        A row per unit, with `unit` and `area`.
    spikes
        The sorted spike times of each row of `units`, or None.
    counts
        Trials by units, for a recording that has no spike times.
    observed
        For each unit, the (start, stop) rows in which it was held. None means throughout.
    metadata
        For a synthetic recording: the configuration, seed, versions and the count of neurons.
    name
        What reports call the recording.
    notes
        How the file was read: each recoding, reordering and renaming, as a sentence.
    unreadable
        For each standard column that is ambiguous, the cause and remedy. Its cells are in `<column>_unread`.
    provenance
        The source's date, subject and resolution, where they are known.
    doubt
        Why spikes cannot be counted until the user says how to read a gap in them, if that is so.
    signals
        The time series of a simulation, by name, as in "voltage", or by a monitor and its variable: "membrane.v".
    source
        The file or folder that it was read from.

    Examples
    --------
    Slice it as you would its counts, trials first and then units. See `keep` for what becomes of the other trials.

    >>> units = pd.DataFrame({"unit": ["a", "b", "c"], "area": ["ACC", "ACC", "OFC"]})
    >>> recording = Recording(pd.DataFrame({"reward": [1, 0, 1, 1]}), units, counts=np.ones((4, 3)))
    >>> recording[:2, recording.units["area"] == "ACC"]
    <Recording 'recording': 2 of 4 trials, 2 units>
    """

    trials: pd.DataFrame
    units: pd.DataFrame = field(default_factory=lambda: pd.DataFrame({"unit": [], "area": []}))
    spikes: tuple[np.ndarray, ...] | None = None
    counts: np.ndarray | None = None
    observed: tuple[np.ndarray, ...] | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    name: str = "recording"
    notes: tuple[str, ...] = ()
    unreadable: dict[str, str] = field(default_factory=dict)
    provenance: Provenance = field(default_factory=Provenance)
    doubt: str = ""
    signals: Mapping[str, Signal] = field(default_factory=dict)
    source: Path | None = None

    def __post_init__(self) -> None:
        for name, each in ("spikes", self.spikes), ("observed", self.observed):
            if each is not None and len(each) != len(self.units):
                raise InputError(f"`{name}` has {len(each)} entries for {len(self.units)} units. Give one for each.")
        if self.counts is not None and np.shape(self.counts) != (len(self.trials), len(self.units)):
            raise InputError(f"`counts` must be {len(self.trials)} trials by {len(self.units)} units.")
        if self.spikes is not None:
            object.__setattr__(self, "spikes", tuple(map(_ascending, one_at_a_time(self.spikes))))

    def __repr__(self) -> str:
        some = "" if self.kept.all() else f"{self.kept.sum()} of "
        return f"<Recording {self.name!r}: {some}{len(self.trials)} trials, {len(self.units)} units>"

    __iter__ = None  # which Python would otherwise make from __getitem__

    def __getitem__(self, key: Any) -> "Recording":
        from circuit.recording.choosing import sliced

        return sliced(self, *(key if isinstance(key, tuple) and len(key) == 2 else (key, slice(None))))

    def keep(self, units: Filters = (), trials: Filters = ()) -> "Recording":
        """The recording with only the units and trials that pass every condition.

        The other trials stay in `trials`, because the animal learned from them. They are false in `kept`, their spike
        counts are NaN, and no fit scores them.

        Parameters
        ----------
        units, trials
            Conditions such as "group=good,mua", "area!=VTA" or "trial<200": one, or a list. Or a dictionary of each
            column's value or values. Units also have `rate`, in Hz, and trials have `trial`, counted from 0.

        Examples
        --------
        >>> recording = Recording(pd.DataFrame({"reward": [1, 0, 1, 1]}))
        >>> recording.keep(trials=["reward=1", "trial<3"]).kept.tolist()
        [True, False, True, False]
        """
        from circuit.recording.choosing import filtered

        return filtered([self], parse_filters(units), parse_filters(trials))[0]

    @property
    def kept(self) -> np.ndarray:
        """Whether each trial is analysed."""
        return events.kept(self.trials)

    def _repr_html_(self) -> str:
        from circuit.page.notebook import card

        areas = self.units.groupby("area", sort=False).size().to_frame("units")
        return card(repr(self)[1:-1], self.notes, {"First trials": self.trials.head(), "Areas": areas})

    @property
    def task(self) -> str | None:
        """The name of the task that was simulated, or that the columns show, such as "pst". None if neither is so."""
        return simulated_task(self.metadata) or (name_of(kind) if (kind := self.task_class) else None)

    @property
    def task_class(self) -> type[Task] | None:
        set_aside = {f"{name}_unread": name for name in self.unreadable}
        return task_of(self.trials.rename(columns=set_aside) if set_aside else self.trials, self.metadata)

    def require(self, *columns: str) -> list[str]:
        """The trial columns of those names, whatever their case and spaces, or an error that says what to do."""
        found = []
        for name in columns:
            if (column := find(name, [*self.trials.columns, *self.unreadable])) is None:
                hint = f"If the file calls it something else, use --column {name}=NAME."
                raise InputError(f"{self.name}: {unknown('trial column', name, self.trials.columns)} {hint}")
            if column in self.unreadable:
                raise InputError(f"{self.name}: {self.unreadable[column]}")
            found.append(column)
        return found

    def numbers(self, column: str) -> np.ndarray:
        """A trial column as floats, with NaN where a value is missing, or an error that quotes a cell of text."""
        (name,) = self.require(column)
        return numbers(name, self.trials[name].reset_index(drop=True)).to_numpy()

    def times(self, column: str) -> np.ndarray:
        """A trial column as times on the clock of the spikes, with NaN where the event did not happen."""
        trials = self.trials.reset_index(drop=True)
        times = clocks.without_placeholders(pd.Series(self.numbers(column), name=column), trials)
        clocks.check_within_trials(times, trials)
        if self.spikes is not None and anchor(trials) is None:  # Loading had no time to compare with the spikes.
            first, last = clocks.recorded_span(times.to_numpy(), self.spikes, self.name)
            times = times.where(times.between(first, last))
        return times.to_numpy()

    def binned(self, align: str, edges: np.ndarray) -> np.ndarray:
        """Spike counts, trials by bins by units, in the half-open bins between `edges` around a time column.

        A count is NaN where the trial lacks that time or is not `kept`, or the unit was not observed for the whole bin.
        """
        from circuit.recording.windows import count_spikes

        if self.spikes is None:
            raise InputError(f"{self.name} has no spike times. Give an NWB file with units, or a spikes.csv.")
        if self.doubt:
            raise InputError(f"{self.name}: {self.doubt}")
        edges = np.asarray(edges, float)
        if edges.ndim != 1 or len(edges) < 2 or not np.isfinite(edges).all() or (np.diff(edges) <= 0).any():
            raise InputError(f"A window must stop after it starts, but its edges are {edges.tolist()}.")
        check_limit("counts in one array", len(self.trials) * (len(edges) - 1) * len(self.units), self.name)
        return count_spikes(self.spikes, self.observed, np.where(self.kept, self.times(align), np.nan)[:, None] + edges)

    def count(self, align: str, start: float, stop: float) -> np.ndarray:
        """Spike counts, trials by units, in [start, stop) around a time column."""
        return self.binned(align, np.array([start, stop]))[:, 0]

    def rates(self) -> np.ndarray:
        """Each unit's mean rate in Hz, from the first kept trial to the last, while it was observed."""
        times = self.trials.filter(TIMES).to_numpy(float)[self.kept]
        if not (self.spikes and np.isfinite(times).any()):
            return np.full(len(self.units), np.nan)
        span = np.array([[np.nanmin(times), np.nanmax(times)]])
        held = [np.clip(each, *span[0]) for each in self.observed or [span] * len(self.spikes)]
        counts = [np.diff(np.searchsorted(train, rows)).sum() for train, rows in zip(self.spikes, held, strict=True)]
        return (pd.Series(counts) / pd.Series([np.diff(rows).sum() for rows in held])).to_numpy()

    def span(self) -> tuple[float, float]:
        """The first and last time of any trial or spike."""
        times = self.trials[[name for name in TIMES if name in self.trials]].to_numpy(float).ravel()
        times = np.concatenate([times, *(train[[0, -1]] for train in self.spikes or () if len(train))])
        return float(np.nanmin(times)), float(np.nanmax(times))

    def sessions(self) -> list["Recording"]:
        """A recording for each subject and session, each subject's in order.

        Every part has both columns. Where the file has neither, its name is the subject and the session is 1.
        Where it has only the subject, its name is the session.
        """
        defaults = {"subject": self.name, "session": self.name if "subject" in self.trials else 1}
        trials = self.trials.assign(**{name: value for name, value in defaults.items() if name not in self.trials})
        groups = trials.groupby(session_numbers(trials)).indices.values()
        return [
            replace(
                self,
                trials=trials.iloc[rows].reset_index(drop=True),
                counts=None if self.counts is None else self.counts[rows],
            )
            for rows in groups
        ]

    def plot_signals(self, trial: int | None = None) -> "Figure":
        """All the `signals` in one trial, counted from 0. By default it is the first to bring an unexpected reward."""
        from circuit.recording.signal_plots import plot_trial

        return plot_trial(self, trial)

    def save(self, path: str | Path) -> Path:
        """Write an NWB file. It replaces only an earlier simulation with another, or an export of the same source."""
        from circuit.recording.saving import save_nwb

        return save_nwb(self, Path(path))

    def to_tables(self, folder: str | Path) -> Path:
        """Write a folder of CSV tables, which `circuit.load` reads back."""
        from circuit.recording.saving import save_tables

        return save_tables(self, Path(folder))

    def to_pynapple(self) -> dict[str, Any]:
        """The `units` as a TsGroup, the `trials` as an IntervalSet, and each event column as a Ts."""
        from circuit.recording.exports import to_pynapple

        return to_pynapple(self)

    def to_neo(self) -> Any:
        """A Neo Block of one Segment, with a SpikeTrain for each unit, the trials as an Epoch, and their Events."""
        from circuit.recording.exports import to_neo

        return to_neo(self)


def _ascending(train: np.ndarray) -> np.ndarray:
    """Sorted, finite float64. A train that already is so is not copied."""
    train = widen(np.asarray(train))
    if (train[1:] >= train[:-1]).all() and np.isfinite(train[:: max(len(train) - 1, 1)]).all():
        return train
    return np.sort(train[np.isfinite(train)])
