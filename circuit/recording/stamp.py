"""The JSON that marks a file as written by this package: its format version, and the recording's metadata."""

import json
from typing import Any

from circuit.errors import InputError

FORMAT_VERSION = 1
KEY = "circuit_format_version"


def stamp(metadata: dict[str, Any]) -> dict[str, Any]:
    return {**metadata, KEY: FORMAT_VERSION}


def read_stamp(text: str | bytes, source: object) -> dict[str, Any] | None:
    """The metadata in a stamp, or None for any other text, such as another lab's notes."""
    try:
        content = json.loads(text)
    except ValueError:
        return None
    if not isinstance(content, dict) or KEY not in content:
        return None
    version = content.pop(KEY)
    if version != FORMAT_VERSION:
        raise InputError(
            f"{source} has format version {version}, and this circuit reads version {FORMAT_VERSION}. "
            "Upgrade circuit to read it."
        )
    return content
