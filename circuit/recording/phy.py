"""Read the folder of a Kilosort sorting, as Phy leaves it."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from numba import njit

from circuit.errors import InputError
from circuit.recording.columns import TableRules
from circuit.recording.contents import Contents
from circuit.recording.delimited import ENCODING
from circuit.recording.limits import check_limit
from circuit.recording.names import find, standardise
from circuit.recording.provenance import Provenance
from circuit.recording.table_files import locate, read_table
from circuit.recording.values import typed

TIMES, CLUSTERS = "spike_times.npy", ("spike_clusters.npy", "spike_templates.npy")
LARGEST_ID = 10_000_000
_RATE = re.compile(r"^sample_rate\s*=\s*(\d[\d_]*\.?\d*(?:[eE]\+?\d\d?)?)\s*(?:#.*)?$", re.MULTILINE)


def read_phy(folder: Path, rules: dict[str, TableRules]) -> Contents:
    """A unit for each cluster that has spikes, named by its id. The contents have no trials."""
    if (owners := next((folder / name for name in CLUSTERS if (folder / name).is_file()), None)) is None:
        raise InputError(f"{folder} has {TIMES} but no {CLUSTERS[0]}. Copy that from the sorter's output too.")
    samples, clusters = _array(folder / TIMES), _array(owners)
    if len(samples) != len(clusters):
        raise InputError(
            f"In {folder}, {TIMES} has {len(samples):,} spikes and {owners.name} has {len(clusters):,}. Take both "
            "from the same sorting."
        )
    if clusters.dtype.kind == "f" or (counts := _counted(clusters, LARGEST_ID))[-1]:
        raise InputError(f"{owners} must hold cluster ids: whole numbers from 0 to {LARGEST_ID - 1:,}.")
    ids = np.flatnonzero(counts)
    check_limit("units", len(ids), folder)
    contents, clock = Contents(pd.DataFrame()), rules["spikes"]
    stated = _stated_rate(folder)
    if not clock.states_time_unit:
        if stated is None:
            raise InputError(
                f"The spike times of {folder} are sample numbers, and no params.py there gives a sample_rate. Look up "
                "the rate of your recording system, and give it with --sampling-rate RATE."
            )
        clock = clock.model_copy(update={"time_unit": f"{stated!r}Hz"})
        contents.notes.append(f"The sampling rate is {stated:.10g} Hz, from params.py.")
    elif stated is not None and not np.isclose(stated * clock.tick, 1, rtol=1e-12, atol=0):
        contents.notes.append(f"The clock is {clock.time_unit} as given, though params.py says {stated:.10g} Hz.")
    ends = np.cumsum(counts[: ids[-1] + 1])
    times = np.empty(len(samples))
    _gather(samples, clusters, ends - counts[: len(ends)], 1 if clock.rules else 1 / clock.tick, times)
    trains = np.split(times, ends[ids][:-1])
    contents.spikes = tuple(map(clock.in_seconds, trains) if clock.rules else trains)
    contents.provenance = Provenance(resolution=clock.tick if samples.dtype.kind != "f" else None)
    contents.units = rules["units"].apply(_clusters(folder, ids, rules["units"]), "units")
    return contents


def _array(path: Path) -> np.ndarray:
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"Cannot read {path}: {error}. Check that the file was copied whole.") from None
    if not (array.size and array.dtype.kind in "iuf" and array.size in array.shape):
        raise InputError(f"{path} must hold one number for each spike, but has {array.dtype} of shape {array.shape}.")
    check_limit("spikes", array.size, path)
    return np.asarray(array.reshape(-1), array.dtype.newbyteorder("="))


@njit(cache=True)
def _counted(clusters: np.ndarray, largest: int) -> np.ndarray:
    """The last entry counts the ids that are out of range."""
    counts = np.zeros(largest + 1, np.int64)
    for cluster in clusters:
        counts[min(np.uint64(np.int64(cluster)), np.uint64(largest))] += 1
    return counts


@njit(cache=True)
def _gather(samples: np.ndarray, clusters: np.ndarray, places: np.ndarray, rate: float, times: np.ndarray) -> None:
    """A counting sort: one pass, and no index as long as the spikes."""
    for spike in range(len(samples)):
        cluster = np.uint64(clusters[spike])
        times[np.uint64(places[cluster])] = samples[spike] / rate
        places[cluster] += 1


def _stated_rate(folder: Path) -> float | None:
    """params.py is a program, so it is only searched."""
    file = folder / "params.py"
    found = _RATE.findall(file.read_text(**ENCODING)) if file.is_file() else []
    return rate if found and (rate := float(found[-1].replace("_", ""))) >= 1 else None


def _clusters(folder: Path, ids: np.ndarray, rules: TableRules) -> pd.DataFrame:
    """The columns of all the clusters' tables. cluster_info.tsv only copies the others, and may be older."""
    files = [*folder.glob("cluster_*.tsv"), *folder.glob("cluster_*.csv")]
    files.sort(key=lambda file: (file.stem == "cluster_info", file.stem != "cluster_group", file.name))
    units = pd.DataFrame(index=pd.Index(ids, name="unit"))
    for file in [*filter(None, [locate(folder, "units")]), *files]:
        if len(file.read_bytes().strip().splitlines()) < 2:  # Phy writes a header alone where nothing is labelled.
            continue
        table = read_table(file, "clusters", rules)
        key = next((name for each in ("cluster_id", "id", "unit") if (name := find(each, table.columns))), None)
        if key is None or (listed := typed(table.pop(key))).duplicated().any():
            raise InputError(f"{file} needs a cluster_id column, with each cluster once.")
        table = table.set_axis(listed).reindex(ids)
        if file.stem == "cluster_group" and "group" not in table and "kslabel" in table:
            table["group"] = table["kslabel"]  # as Kilosort writes it, before anyone curates
        units = units.join(table.drop(columns=[*units, "unit"], errors="ignore"))
    return standardise(
        units.assign(group=units.get("group", pd.Series(None, units.index)).fillna("unsorted")).reset_index(),
        "units",
        folder,
    )
