"""Read NWB that is stored as Zarr, by copying its tables into HDF5 for the one NWB reader."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import h5py
import numpy as np

from circuit.errors import InputError
from circuit.extras import optional
from circuit.recording.limits import check_limit
from circuit.recording.stamp import KEY

WANTED = ("session_start_time", "timestamps_reference_time", "general", "intervals", "units")
ARRAY_FILES = (".zarray", "zarr.json")


def is_zarr(folder: Path) -> bool:
    return (folder / ".zgroup").is_file() or (folder / "zarr.json").is_file()


@contextmanager
def as_hdf5(folder: Path) -> Iterator[h5py.File]:
    zarr = optional("zarr", "Reading NWB that is stored as Zarr")
    with TemporaryDirectory() as scratch, h5py.File(Path(scratch) / "copy.nwb", "w") as file:
        try:
            _copy_attributes(zarr.open(str(folder), mode="r"), file)
            tables = [each.parent for each in folder.glob("processing/*/*/spike_times")]
            for part in (*(folder / name for name in WANTED), *tables):
                _copy(zarr, part, folder, file)
            if KEY in str(file.get("general/notes", np.array(""))[()]):  # Only a simulation's signals are read.
                _copy(zarr, folder / "acquisition", folder, file)
        except (ValueError, RuntimeError) as error:  # from a damaged chunk, or damaged metadata
            raise error if isinstance(error, InputError) else OSError(error) from None
        file.flush()
        yield file


def _copy(zarr: Any, part: Path, root: Path, file: h5py.File) -> None:
    described = [json.loads((part / name).read_bytes()) for name in ARRAY_FILES if (part / name).is_file()]
    arrays = [each for each in described if "shape" in each]
    name = part.relative_to(root).as_posix()
    if not arrays and is_zarr(part) and not part.is_symlink():
        _copy_attributes(zarr.open(str(part), mode="r"), file.require_group(name))
        for child in sorted(part.iterdir()):
            if child.is_dir() and not child.name.startswith("waveform"):
                _copy(zarr, child, root, file)
    elif arrays and all(map(_is_plain, arrays)):
        stored = zarr.open_array(str(part), mode="r")
        check_limit("spikes", stored.size, part)
        if stored.nchunks_initialized < stored.nchunks and part.name.startswith("spike_times"):
            raise InputError(f"{part} lacks some of its chunks. Check that the folder was copied whole.")
        values = np.asarray(stored[...])
        text = values.dtype.kind in "OTU"
        copy = file.create_dataset(
            name, data=values.astype(object) if text else values, dtype=h5py.string_dtype() if text else None
        )
        _copy_attributes(stored, copy)


def _is_plain(array: dict[str, Any]) -> bool:
    """Numbers or text. References are stored as pickles or JSON, and reading a pickle runs code."""
    codecs = json.dumps([array.get(key) for key in ("filters", "compressor", "codecs")]).lower()
    return not any(name in codecs for name in ("pickle", "json", "msgpack")) and not isinstance(
        array.get("dtype"), list
    )


def _copy_attributes(source: Any, target: Any) -> None:
    for name in "nwb_version", "neurodata_type", "colnames", "resolution", "rate":
        if name in source.attrs:
            target.attrs[name] = source.attrs[name]
