"""Write a recording again, clean, as NWB or as tables."""

from pathlib import Path

from circuit.outputs import check_writable
from circuit.recording.columns import ColumnMapping
from circuit.recording.load import Source, load


def export(data: Source, out: str | Path, *, columns: ColumnMapping | None = None) -> Path:
    """Write a recording with standard column names and codes.

    Parameters
    ----------
    data
        An NWB file, a trials table, a folder of tables, a DataFrame or a Recording.
    out
        A file that ends in .nwb, or else a folder for CSV tables.
    columns
        A mapping from the standard columns to the file's own, or a TOML file that holds one.

    Returns
    -------
    Path
        What was written. For pynapple and Neo, see `Recording.to_pynapple` and `Recording.to_neo`.
    """
    as_nwb = Path(out).suffix.lower() == ".nwb"
    # Tables written beside a trials table would displace it.
    inputs = (
        [data, Path(data).parent] if isinstance(data, str | Path) and Path(data).stem.startswith("trials") else [data]
    )
    check_writable(out, folder=not as_nwb, inputs=inputs)
    recording = load(data, columns)
    return recording.save(out) if as_nwb else recording.to_tables(out)
