"""What a user can say about how to read a recording."""

import os
from dataclasses import dataclass, field
from typing import Any, Self

from circuit.errors import InputError
from circuit.recording.columns import ColumnMapping, TableRules, parse
from circuit.recording.filters import Filter, Filters, parse_filters

SLOWEST_CLOCK, FASTEST_CLOCK = 100, 1e9  # Hz
TrialTable = Any  # a path, the name of an NWB file's table, a DataFrame or an IntervalSet


@dataclass(frozen=True)
class Reading:
    rules: dict[str, TableRules] = field(default_factory=lambda: parse(None))
    trial_table: TrialTable = None
    sampling_rate: float | None = None
    keep_units: tuple[Filter, ...] = ()
    keep_trials: tuple[Filter, ...] = ()

    @classmethod
    def of(
        cls,
        columns: ColumnMapping | None = None,
        trial_table: TrialTable = None,
        sampling_rate: float | None = None,
        keep_units: Filters = (),
        keep_trials: Filters = (),
    ) -> Self:
        rules = parse(columns)
        if sampling_rate is not None:
            if not SLOWEST_CLOCK <= sampling_rate <= FASTEST_CLOCK:
                raise InputError(f"The sampling rate is {sampling_rate:g}. Give it in Hz, and not in kHz.")
            if rules["spikes"].states_time_unit:
                raise InputError("The sampling rate and spikes.time_unit both give the spikes' clock. Keep only one.")
            rules["spikes"] = rules["spikes"].model_copy(update={"time_unit": f"{float(sampling_rate)!r}Hz"})
        return cls(rules, trial_table, sampling_rate, parse_filters(keep_units), parse_filters(keep_trials))

    @property
    def trial_tables(self) -> list[TrialTable]:
        """With several recordings, there may be one for each."""
        tables = self.trial_table
        return [*tables] if isinstance(tables, list | tuple) else [] if tables is None else [tables]

    @property
    def files(self) -> list[object]:
        """What an output must not replace, besides the recordings."""
        return [table for table in self.trial_tables if isinstance(table, str | os.PathLike)]
