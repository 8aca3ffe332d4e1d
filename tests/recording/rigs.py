"""A session as rigs and sorters save it."""

import hdf5storage
import numpy as np
import pandas as pd
import pytest
import scipy.io
from pynwb import NWBHDF5IO

TRIAL_FILES = ("v5.mat", "v73.mat", "trials.xlsx", "trials.parquet")


def write_phy(folder, spikes, ids=None, groups=None, rate=30000):
    """Only the three files that every curated sorting has."""
    ids = np.arange(len(spikes)) if ids is None else np.array(ids)
    samples = np.rint(np.concatenate(spikes) * rate).astype(np.uint64)
    order = np.argsort(samples, kind="stable")
    folder.mkdir(exist_ok=True)
    np.save(folder / "spike_times.npy", samples[order, None])
    np.save(folder / "spike_clusters.npy", np.repeat(ids, [*map(len, spikes)])[order].astype(np.int32))
    table = pd.DataFrame({"cluster_id": ids, "group": groups or "good"})
    table.to_csv(folder / "cluster_group.tsv", sep="\t", index=False)
    return folder


def write_matlab(path, variables):
    if "73" in path.name:
        hdf5storage.savemat(str(path), variables, store_python_metadata=False)
    else:
        scipy.io.savemat(path, variables)
    return path


def write_trials(path, trials):
    if path.suffix == ".mat":
        return write_matlab(path, {"trials": {name: column.to_numpy() for name, column in trials.items()}})
    trials.to_excel(path, index=False) if path.suffix == ".xlsx" else trials.to_parquet(path)
    return path


def write_zarr(source, target):
    with NWBHDF5IO(source, "r") as old, pytest.importorskip("hdmf_zarr").NWBZarrIO(str(target), "w") as new:
        new.export(old, write_args={"link_data": False})
    return target
