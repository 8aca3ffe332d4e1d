from pathlib import Path
from typing import Annotated

import typer

from circuit.cli import settings as s


def pretrain(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the tables and the report.")],
    days: Annotated[int | None, typer.Option(metavar="D", help="[default: 40]")] = None,
    trials: Annotated[int | None, typer.Option(metavar="N", help="Trials in a day. [default: 600]")] = None,
    agents: Annotated[int | None, typer.Option(metavar="A", help="[default: 20]")] = None,
    task: s.Task = None,
    agent: s.Agent = None,
    tune: Annotated[str | None, typer.Option(metavar="A,B,C", help="The parameters to tune. [default: all]")] = None,
    seed: s.Seed = None,
    preset: s.Preset = None,
    config: s.ConfigFile = None,
    set: s.Set = None,
) -> None:
    """Let naive agents tune their own parameters from reward, over days."""
    options = {"task": task, "agent": agent, "preset": preset, "config": config, "set": s.assignments(set)}

    from circuit.commands.pretrain import pretrain

    print(pretrain(days, trials, agents, tune=tune, seed=seed, out=out, **options))  # type: ignore[arg-type]
    print(f"Report: {out / 'report.html'}")
