"""What a written NWB file says of its session. Where NWB demands a fact that is unknown, the text beside it says so."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np
from pynwb.file import Subject

from circuit.recording.intervals import EDGE_TOLERANCE
from circuit.recording.provenance import Provenance
from circuit.recording.recording import Recording

UNIDENTIFIED = "http://purl.obolibrary.org/obo/NCBITaxon_32644"
NO_DATE = datetime(1970, 1, 1, tzinfo=UTC)
COARSEST_RESOLUTION = 0.01  # s; NWB's validator takes more for a mistake


def session_fields(recording: Recording) -> dict[str, Any]:
    """The arguments of NWBFile."""
    simulated, date = "config" in recording.metadata, _moment(recording.provenance.date)
    description = "A simulated session." if simulated else "A session exported by circuit."
    if date is None and not simulated:
        description += " Its date is unknown: 1970-01-01 only fills the field."
    sessions = _labels(recording, "session")
    return {
        "session_description": description,
        "session_start_time": date or (datetime.now(UTC) if simulated else NO_DATE),
        "timestamps_reference_time": _moment(recording.provenance.clock_zero),
        "session_id": sessions[0] if len(sessions) == 1 else None,
        "subject": _subject(recording, simulated),
    }


def units_fields(recording: Recording) -> dict[str, Any]:
    """The description and resolution of the units table."""
    if resolution := recording.provenance.resolution or recording.metadata.get("step"):
        return {"description": "A row per unit.", "resolution": float(resolution)}
    sample = np.unique(np.concatenate([train[:2000] for train in (recording.spikes or ())[:100]]))
    steps = np.diff(sample)
    return {
        "description": "A row per unit. The source's resolution is unknown: "
        "the value given is only the smallest step that was seen between spike times.",
        "resolution": float(f"{steps[steps > EDGE_TOLERANCE].min(initial=COARSEST_RESOLUTION):.6g}"),
    }


def _subject(recording: Recording, simulated: bool) -> Subject:
    names = _labels(recording, "subject") or [recording.name.replace("/", "_") if simulated else "unknown"]
    known = recording.provenance if len(names) == 1 else Provenance(species=recording.provenance.species)
    said = [f"{len(names)} subjects: the trials' subject column says whose each trial is."] * (len(names) > 1)
    species = recording.task_class.species if simulated and recording.task_class else None
    if simulated:
        said.append("A simulated agent." + " The species is that of its task." * bool(species))
    elif unknown := [name for name in ("species", "sex", "age") if getattr(known, name) is None]:
        said.append(f"Unknown: {', '.join(unknown)}.")
    return Subject(
        subject_id=names[0] if len(names) == 1 else "several",
        description=" ".join(said) or "As the source describes it.",
        species=known.species or species or UNIDENTIFIED,
        sex=known.sex or "U",
        age=known.age or "P0D/",
    )


def _labels(recording: Recording, column: str) -> list[str]:
    found = recording.trials[column].unique() if column in recording.trials else ()
    return [str(label).replace("/", "_") for label in found]


def _moment(text: str | None) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(text or "")
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
