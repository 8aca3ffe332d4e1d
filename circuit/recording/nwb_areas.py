"""The brain area of each unit of an NWB file."""

import h5py
import pandas as pd

from circuit.recording.names import AREA_COLUMNS, UNKNOWN_AREA, find
from circuit.recording.nwb_tables import as_text, decoded, ragged
from circuit.recording.values import NO_VALUE

ELECTRODES = "general/extracellular_ephys/electrodes"
# The electrode on which a unit is largest: by its id, as the Allen Institute writes it, or by its row, as NeuroConv.
PEAK_ID, PEAK_ROW = PEAKS = ("peak_channel_id", "max_electrode")
NO_AREA = NO_VALUE | {"none", UNKNOWN_AREA}


def unit_areas(table: h5py.Group, units: pd.DataFrame, notes: list[str]) -> list[str]:
    """For each unit, the first area given by its own row, its peak electrode, its electrodes, or their group."""
    file = table.file
    sources = [units[column].map(_named) for name in AREA_COLUMNS if (column := find(name, units.columns))]
    if f"{ELECTRODES}/location" in file:
        locations = decoded(file[ELECTRODES]["location"][:])
        for name, keys in (PEAK_ID, file[ELECTRODES]["id"][:]), (PEAK_ROW, range(len(locations))):
            if name in units:
                sources.append(units[name].map(dict(zip(keys, locations, strict=True))).map(_named))
        if "electrodes" in table:
            sources.append([_named(*locations[rows]) for rows in ragged(table, "electrodes", table["electrodes"][:])])
    if "electrode_group" in table:
        groups = table["electrode_group"][:]
        sources.append([_named(as_text(file[group].attrs.get("location", ""))) for group in groups])
    found = [next(filter(None, each), set[str]()) for each in zip([None] * len(units), *sources, strict=True)]
    if spread := sum(len(areas) > 1 for areas in found):
        notes.append(
            f"{spread} units have electrodes in several areas and no peak channel, so their area is unknown. Name the "
            f"column of each unit's peak electrode with --column units.{PEAK_ID}=NAME if it holds electrode ids, or "
            f"--column units.{PEAK_ROW}=NAME if it holds their rows."
        )
    return [min(areas) if len(areas) == 1 else UNKNOWN_AREA for areas in found]


def _named(*locations: object) -> set[str]:
    return {name for name in (str(each).strip() for each in locations) if name.lower() not in NO_AREA}
