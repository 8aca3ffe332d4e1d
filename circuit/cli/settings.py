"""The options that describe a simulation, shared by every command that runs one."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from circuit.errors import InputError

_WHEN = "Add @EPOCH+EPOCH and %PERCENT to limit it, as in OFC=0.8@delay+choice%30. Repeatable."


def _repeated(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help)


_OWN = "or your own, as my_file.py:Name."
Task = Annotated[str | None, typer.Option(metavar="NAME", help=f"pst (default), two-step, bandit, {_OWN}")]
Agent = Annotated[str | None, typer.Option(metavar="NAME", help=f"The task's (default), q-learning, {_OWN}")]
Circuit = Annotated[str | None, typer.Option(metavar="NAME", help=f"The task's (default), {_OWN}")]
TaskOfData = Annotated[
    str | None,
    typer.Option("--task", metavar="NAME", help=f"The one that the data show (default), pst, two-step, bandit, {_OWN}"),
]
Analyses = Annotated[list[str] | None, _repeated("--analysis", "FILE.py:NAME", "An analysis of your own. Repeatable.")]
Measures = Annotated[
    list[str] | None, _repeated("--measure", "FILE.py:NAME", "Your own function of a recording. Repeatable.")
]
Held = Annotated[list[str] | None, _repeated("--set", "KEY=VALUE", "Hold a parameter at a value. Repeatable.")]
Level = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="equations, rate, spiking or biophysical. [default: spiking; for run, biophysical]"
    ),
]
Trials = Annotated[int | None, typer.Option(metavar="N", help="Trials in a session. [default: 500; for run, 1000]")]
Seed = Annotated[int | None, typer.Option(metavar="S", help="The same seed gives the same spikes. [default: 0]")]
Preset = Annotated[str | None, typer.Option(metavar="NAME", help="Named model parameters, such as strong-gain.")]
ConfigFile = Annotated[Path | None, typer.Option("--config", metavar="FILE.toml", help="Overrides the preset.")]
Set = Annotated[list[str] | None, _repeated("--set", "KEY=VALUE", "One parameter, as in alpha=0.5. Repeatable.")]
Silence = Annotated[
    list[str] | None,
    _repeated("--silence", "AREA[=FRACTION]", f"Silence an area, a population, or one pool: ACC.value[2]. {_WHEN}"),
]
Stimulate = Annotated[list[str] | None, _repeated("--stimulate", "AREA=HZ", "Add firing. Takes @ and % too.")]
Scale = Annotated[
    list[str] | None,
    _repeated("--scale", "FROM[->TO]=FACTOR", "Scale a pathway, as in 'ACC->DLPFC=0.5'. Takes @ and % too."),
]
Drug = Annotated[
    list[str] | None,
    _repeated(
        "--drug",
        "[AREA.]RECEPTOR=FACTOR",
        "Scale AMPA, NMDA, GABA, D1 or D2, at the biophysical level. Takes @ and % too.",
    ),
]
Record = Annotated[list[str] | None, _repeated("--record", "A,B", "Signals: voltage, lfp, weights, dopamine, rates.")]
RecordCells = Annotated[
    list[str] | None, _repeated("--record-cells", "A,B", "Units or populations to follow. [default: a unit of each]")
]
RecordTrials = Annotated[
    list[str] | None, _repeated("--record-trials", "A,B-C", "Trials in which to keep signals, from 0. [default: all]")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
Workers = Annotated[int | None, typer.Option(metavar="N", help="Local runs at once. [default: all cores]")]
ClampMV = Annotated[str | None, typer.Option(metavar="X", help="Hold MV at X, from 0 to 1. Takes @ and % too.")]

_MANIPULATION = re.compile(r"(?P<target>[^=@%]+)(=(?P<strength>[^@%]+))?(@(?P<epochs>[^%]+))?(%(?P<share>\d*\.?\d+))?")


def assignments(texts: list[str] | None) -> dict[str, Any]:
    """Values are TOML, and a bare word is text."""
    values = {}
    for text in texts or ():
        key, _, value = (part.strip() for part in text.partition("="))
        if not key or not value:
            raise InputError(f"Cannot read --set {text!r}. Write it like --set alpha=0.5.")
        if key in values:
            raise InputError(f"{key} is set twice. Keep one.")
        try:
            values[key] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            values[key] = value
    return values


def interventions(
    silence: list[str] | None,
    stimulate: list[str] | None,
    scale: list[str] | None,
    drug: list[str] | None,
    clamp_mv: str | None,
) -> dict[str, Any]:
    """The `manipulations` and `clamp_mv` arguments that the options stand for."""
    timed = clamp_mv is not None and ("@" in clamp_mv or "%" in clamp_mv)
    given = {
        "silence": silence,
        "stimulate": stimulate,
        "scale": scale,
        "drug": drug,
        "clamp": [f"ACC.mv={clamp_mv}"] * timed,
    }
    manipulations = []
    for kind, texts in given.items():
        for text in texts or ():
            if not (match := _MANIPULATION.fullmatch(text)):
                raise InputError(f"Cannot read {kind} {text!r}. Write it like OFC=0.8 or OFC=0.8@delay+choice%30.")
            parts: dict[str, Any] = {name: value for name, value in match.groupdict().items() if value}
            manipulations.append(parts | {"kind": kind, "share": float(parts.get("share", 100)) / 100})
    return {"manipulations": manipulations, "clamp_mv": None if timed else clamp_mv}
