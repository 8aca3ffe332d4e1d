from pathlib import Path
from typing import Annotated, Any

import typer

from circuit.cli import settings as s


def power(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the tables and the report.")] = Path("power"),
    units: Annotated[str | None, typer.Option(metavar="A,B,C", help="Units. [default: 10,20,40,80,160]")] = None,
    trials: Annotated[str | None, typer.Option(metavar="A,B,C", help="[default: 250,500,1000,2000,4000]")] = None,
    sessions: Annotated[
        int | None, typer.Option(metavar="N", help="To simulate in each condition. [default: 4]")
    ] = None,
    level: Annotated[str | None, typer.Option(metavar="rate|spiking|biophysical", help="[default: rate]")] = None,
    task: s.Task = None,
    agent: s.Agent = None,
    circuit: s.Circuit = None,
    analysis: s.Analyses = None,
    mechanisms: Annotated[
        str | None, typer.Option(metavar="A,B|all", help="Tell these mechanisms of the biophysical circuit apart.")
    ] = None,
    area: Annotated[
        str | None, typer.Option(metavar="NAME", help="Where the units are. [default: for pst, DLPFC]")
    ] = None,
    seed: s.Seed = None,
    preset: s.Preset = None,
    config: s.ConfigFile = None,
    set: s.Set = None,
) -> None:
    """Find the units and trials needed to detect an effect, such as gain modulation."""
    lists = {"units": units, "trials": trials}
    options: dict[str, Any] = {name: text.split(",") for name, text in lists.items() if text is not None}
    options |= {"task": task, "agent": agent, "circuit": circuit, "analyses": analysis or (), "area": area}
    options |= {"set": s.assignments(set), "mechanisms": mechanisms or ()}

    from circuit.commands.power import power

    print(power(sessions=sessions, seed=seed, level=level, preset=preset, config=config, out=out, **options))
    print(f"Report: {out / 'report.html'}")
