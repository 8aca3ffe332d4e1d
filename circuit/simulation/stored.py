"""Configurations that an earlier release stored, in today's form."""

from collections.abc import Mapping
from typing import Any


def current(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Format version 1 could name no circuit, and gave the two-step circuit's `ofc_drives` to both tasks."""
    network = stored.get("network")
    if "circuit" in stored or stored.get("task") != "pst" or not isinstance(network, Mapping):
        return dict(stored)
    return {**stored, "network": {name: value for name, value in network.items() if name != "ofc_drives"}}
