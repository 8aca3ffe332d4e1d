"""The base of every set of parameters, and the reading of TOML files."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from circuit.errors import InputError, unknown
from circuit.references import beside


class Idle(NamedTuple):
    """Why a parameter cannot change a simulation."""

    reason: str  # with the remedy
    partner: str | None = None  # a user who sets this too has switched the parameter off on purpose


class Parameters(BaseModel):
    """Typed, validated and immutable. Times are in seconds."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    partners: ClassVar[Mapping[str, str]] = {}  # each parameter does nothing while its partner is 0

    def idle(self, level: str, recorded: bool) -> dict[str, Idle]:
        """The parameters that cannot act at a level, with or without recorded cells, given the others' values."""
        return self._switched_off(self.partners)

    def _switched_off(self, partners: Mapping[str, str]) -> dict[str, Idle]:
        return {
            name: Idle(f"it acts only where {partner} is not 0. Set {partner} too, or leave it out.", partner)
            for name, partner in partners.items()
            if getattr(self, partner) == 0
        }

    def but(self, **changes: Any) -> Self:
        """A copy with other values for some parameters."""
        return self.parse(self.model_dump(exclude_unset=True) | changes)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_names(cls, values: Any) -> Any:
        for name in values if isinstance(values, Mapping) else ():
            if name not in cls.model_fields:
                raise unknown("parameter", name, cls.model_fields)
        return values

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate a user's values, with an `InputError` that names each fault."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError("\n".join(_describe(fault) for fault in error.errors())) from None


def _describe(fault: Mapping[str, Any]) -> str:
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "value_error":
        return f"{place}: {fault['ctx']['error']}" if place else str(fault["ctx"]["error"])
    if fault["type"] == "missing":
        return f"{place} is required."
    return f"{place} = {fault['input']!r}: {fault['msg']}."


def read_settings(path: str | Path) -> dict[str, Any]:
    """A TOML file that may name tasks, agents and circuits in Python files beside it."""
    return beside(Path(path).parent, read_toml(path))


def read_toml(path: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid UTF-8 TOML: {error}") from None
