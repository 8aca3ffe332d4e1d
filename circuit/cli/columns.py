"""The options that say how to read a lab's files, shared by every command that reads a recording."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from circuit.errors import InputError

ColumnsFile = Annotated[
    Path | None, typer.Option("--columns", metavar="FILE.toml", help="A file that maps your columns and values.")
]
Column = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="NAME=YOURS",
        help="Take a column from yours: choice=response, reward=left+right, 'reward=left|right', "
        "units.area=region, time_unit=ms, spikes.time=time+start_time. Repeatable.",
    ),
]
Recode = Annotated[
    list[str] | None,
    typer.Option("--recode", metavar="NAME:OLD=NEW,...", help="Replace values: choice:2=omission. Repeatable."),
]
TrialTables = Annotated[
    list[str] | None,
    typer.Option(
        "--trial-table",
        metavar="FILE|NAME",
        help="The trials: a CSV, Excel, Parquet, MATLAB or NWB file, or a table of intervals in the NWB file. "
        "With several recordings, once for each.",
    ),
]
SamplingRate = Annotated[float | None, typer.Option(metavar="HZ", help="For spike times that are sample numbers.")]
KeepUnits = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN=VALUE", help="Only these units: group=good,mua, 'area!=VTA', 'rate>1'. Repeatable."),
]
KeepTrials = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN=VALUE",
        help="Only these trials: block=2, 'trial<400'. The others still teach the model. Repeatable.",
    ),
]

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_SOURCE = re.compile(rf"(.+?)(?:\s*\*\s*({_NUMBER}))?(?:\s*([-+]\s*{_NUMBER}))?")


def mapping(file: Path | None, column: list[str] | None, recode: list[str] | None) -> dict[str, Any] | None:
    """The `columns` argument that the three options stand for. The command line overrides the file."""
    if not (file or column or recode):
        return None
    from circuit.parameters import read_toml
    from circuit.recording.columns import entries, is_setting

    rules = {f"{table}.{name}": rule for table, name, rule in entries(read_toml(file) if file else {})}

    def key(name: str) -> str:
        ((table, name, _),) = entries({name.strip(): None})
        return f"{table}.{name}"

    for text in column or ():
        name, source = _split(text, "=", "--column choice=response")
        rules[key(name)] = source if is_setting(*key(name).split(".", 1)) else _rule(source)
    for text in recode or ():
        example = "--recode choice:1=0,2=1,3=omission"
        name, pairs = _split(text, ":", example)
        rule = rules.get(key(name), {})
        rule = {"column": rule} if isinstance(rule, str) else rule
        values = dict(_split(pair, "=", example) for pair in pairs.split(","))
        rules[key(name)] = rule | {"values": rule.get("values", {}) | values}
    return rules


def _split(text: str, mark: str, example: str) -> tuple[str, str]:
    left, _, right = (part.strip() for part in text.partition(mark))
    if not left or not right:
        raise InputError(f"Cannot read {text!r}. Write it like {example}.")
    return left, right


def _rule(text: str) -> dict[str, Any]:
    source, scale, offset = _SOURCE.fullmatch(text).groups()  # type: ignore[union-attr]
    rule: dict[str, Any] = {"column": source}
    for kind, mark in ("sum", "+"), ("any", "|"):
        if mark in source:
            rule = {kind: [part.strip() for part in source.split(mark)]}
    given = {"scale": scale, "offset": offset}
    return rule | {name: float(value.replace(" ", "")) for name, value in given.items() if value}
