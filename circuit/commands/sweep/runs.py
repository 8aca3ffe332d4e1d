"""One run of a sweep: what identifies it, how it is done, and whether it has been."""

import json
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any

from circuit.errors import CircuitError, InputError
from circuit.network.biophysical.fitted import fitted_values
from circuit.network.pooled.calibration import calibration
from circuit.outputs import atomic_folder, check_writable, write_json
from circuit.ownership import SWEEP, listed
from circuit.references import name_of
from circuit.simulation.config import Config

if TYPE_CHECKING:
    from circuit.recording.recording import Recording

RECORD = "run.json"
_ONE_AT_A_TIME = threading.Lock()  # a Dask worker may have several threads, in which HDF5 and matplotlib are not safe


@dataclass(frozen=True)
class SweepRun:
    """All that decides a run's results."""

    config: Config
    fit: dict[str, Any] | None
    analyze: dict[str, Any] | None
    software: str
    own_code: str  # a fingerprint of the user's task, agent, circuit, analyses and measures
    measures: Sequence[Callable] = ()
    coding: bool = True

    @property
    def record(self) -> dict[str, Any]:
        """As plain JSON values."""
        plain = {each.name: getattr(self, each.name) for each in fields(self)} | {
            "config": self.config.model_dump(mode="json")
        }
        return json.loads(json.dumps(plain, default=_name))

    @cached_property
    def name(self) -> str:
        return f"run-{_digest(self.record)}"

    @property
    def file(self) -> str:
        return "recording.nwb"

    def simulate(self) -> "Recording":
        from circuit.commands.simulate import simulate

        return simulate(config=self.config, progress=False)

    def perform(self, folder: Path) -> None:
        """Simulate, analyse if asked, and write the folder."""
        from circuit.analysis.measures import measure

        if self.software != software():
            raise CircuitError(f"The worker has {software()}, and the sweep {self.software}. Install the same on both.")
        start, recording = time.perf_counter(), self.simulate()
        with _ONE_AT_A_TIME, atomic_folder(folder, kind=SWEEP) as temporary:
            recording.save(temporary / self.file)
            results: dict[str, Any] = measure(recording, own=self.measures, coding=self.coding, fit=False)
            if self.fit is not None:
                from circuit.commands.fit import fit

                fitted = fit(recording, out=temporary / "fit", progress=False, **self.fit)
                results |= fitted.estimates.select_dtypes("float").iloc[0].add_prefix("fit_").to_dict()
            if self.analyze is not None:
                from circuit.commands.analyze import analyze

                analysis = analyze(recording, out=temporary / "analysis", progress=False, **self.analyze)
                results |= {name: verdict.label for name, verdict in analysis.verdicts.items()}
            files = [file for file in temporary.rglob("[!.]*") if file.is_file()]
            sizes = {file.relative_to(temporary).as_posix(): file.stat().st_size for file in files}
            seconds = round(time.perf_counter() - start, 2)
            write_json(self.record | {"results": results, "seconds": seconds, "sizes": sizes}, temporary / RECORD)


def finished(folder: Path) -> dict[str, Any] | None:
    """A run's results, or None unless all of its files are there and none is cut short. The user may add to them."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
        whole = all((folder / name).stat().st_size >= size for name, size in record["sizes"].items())
        return record["results"] if whole else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def make_room(folder: Path, recording: str) -> str | None:
    """Ready the folder of a run that is to be done. Returns why it cannot be, or None."""
    try:
        if recording in listed(folder) and _ruined(folder / recording):
            (folder / recording).unlink()
        check_writable(folder, folder=True, writes=[RECORD, recording], kind=SWEEP)
    except InputError as error:
        return str(error)
    return None


def _ruined(recording: Path) -> bool:
    """Whether HDF5 finds no whole file there, as after a broken copy. No edit leaves a recording so."""
    import h5py

    try:
        h5py.File(recording, "r").close()
    except OSError as error:
        return "truncated file" in str(error) or "signature not found" in str(error)
    return False


def software() -> str:
    return f"circuit {version('circuit')} with calibration {_digest([calibration(), fitted_values()])}"


def _name(thing: Any) -> str:
    return thing.__name__ if isinstance(thing, FunctionType) else getattr(thing, "name", None) or name_of(thing)


def _digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
