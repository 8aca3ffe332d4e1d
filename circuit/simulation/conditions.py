"""Conditions and seeds that vary shared settings, for the commands that run many simulations."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import product

from circuit.errors import InputError
from circuit.simulation.config import SEEDS, Config, build, preset_of
from circuit.simulation.idle import identity, ignored
from circuit.simulation.settings import Settings

Axis = Mapping[str, Settings]  # alternatives, each under the label that messages give it


def vary(shared: Settings, axes: Sequence[Axis]) -> list[Config]:
    """A configuration for each combination of alternatives, in the order of `itertools.product`.

    Each setting must act in at least one of them, and each alternative must differ from the others of its axis.
    """
    configs, faults = {}, {}
    for labels in product(*axes):
        changes = sum((axis[label] for axis, label in zip(axes, labels, strict=True)), Settings())
        try:
            configs[labels] = build(shared + changes)
            _check_preset_acts(configs[labels], shared, changes)
        except InputError as error:
            raise InputError(f"With {', '.join(labels)}: {error}" if labels else str(error)) from None
        faults[labels] = ignored(configs[labels], shared + changes)
    _check_each_acts(shared, list(faults.values()))
    identities = {labels: identity(config) for labels, config in configs.items()}
    for place, axis in enumerate(axes):
        members = defaultdict(list)
        for labels in configs:
            members[labels[place]].append(labels)
        seen: dict[Hashable, str] = {}
        for label, own in members.items():
            _check_each_acts(axis[label], [faults[labels] for labels in own], f"With {label}: ")
            if (first := seen.setdefault(tuple(identities[labels] for labels in own), label)) != label:
                raise InputError(
                    f"{first} and {label} are the same model, and would be run as if they differed. "
                    "Remove one, or remove the shared setting that overrides their difference."
                )
    return list(configs.values())


def count_seeds(seeds: int | Sequence[int], shared: Settings, first: int) -> Sequence[int]:
    """A count runs up from `first`, the configuration's seed. A list stands for itself."""
    if isinstance(seeds, int):
        if first + seeds > SEEDS:
            raise InputError(f"{seeds} seeds from {first} pass the largest, {SEEDS - 1}. Lower seed.")
        return range(first, first + seeds)
    if "seed" in shared.stated():
        raise InputError("seed would do nothing beside a list of seeds. Leave it out, or give seeds as a count.")
    if len(set(seeds)) < len(seeds):
        raise InputError("seeds lists a value twice, which would count one run as two. Remove the repeat.")
    return seeds


def _check_each_acts(settings: Settings, faults: list[dict[str, str]], where: str = "") -> None:
    for name in sorted(settings.stated()):
        if all(name in each for each in faults):
            raise InputError(where + faults[0][name])


def _check_preset_acts(config: Config, shared: Settings, changes: Settings) -> None:
    """A condition that is named for a preset must get the whole of it, but for what it changes itself."""
    if "preset" not in (own := changes.values()):
        return
    values = {"level": config.level, **dict(config.model), **dict(config.network)}
    for name, value in preset_of(type(config.model), type(config.network), own["preset"]).items():
        if name in shared.values() and name not in own and values[name] != value:
            raise InputError(
                f"The shared {name} would override the preset's {value:g}. Set it only in the conditions that need it."
            )
