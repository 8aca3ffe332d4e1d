"""Write a recording again, clean, as NWB or as tables."""

from pathlib import Path

from circuit.recording.columns import ColumnMapping
from circuit.recording.filters import Filters
from circuit.recording.load import load_one
from circuit.recording.reading import Reading, TrialTable
from circuit.recording.saving import check_nwb_path, check_tables_path, save_nwb, save_tables
from circuit.recording.sources import Source


def export(
    data: Source,
    out: str | Path,
    *,
    columns: ColumnMapping | None = None,
    trial_table: TrialTable = None,
    sampling_rate: float | None = None,
    keep_units: Filters = (),
    keep_trials: Filters = (),
) -> Path:
    """Write a recording with standard column names and codes.

    Parameters
    ----------
    data
        Anything that `load` reads.
    out
        A file that ends in .nwb, or else a folder for CSV tables. Of what is there, only an earlier export of
        the same source or the same data is replaced.
    columns, trial_table, sampling_rate, keep_units, keep_trials
        How to read the data, as for `load`.

    Returns
    -------
    Path
        What was written. For pynapple and Neo, see `Recording.to_pynapple` and `Recording.to_neo`.
    """
    out, reading = Path(out), Reading.of(columns, trial_table, sampling_rate, keep_units, keep_trials)
    inputs = [data, *reading.files]
    if out.suffix.lower() == ".nwb":
        check_nwb_path(out, inputs)
        return save_nwb(load_one(data, reading), out)
    # A folder cannot hold two trials tables.
    beside = [
        Path(each).parent for each in inputs if isinstance(each, str | Path) and Path(each).stem.startswith("trials")
    ]
    check_tables_path(out, [*inputs, *beside])
    return save_tables(load_one(data, reading), out)
