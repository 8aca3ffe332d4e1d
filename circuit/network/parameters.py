"""The circuit's own parameters, and the constants that `experiments/calibrate.py` measures."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from circuit.parameters import Parameters

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")


class NetworkParameters(Parameters):
    scale: float = Field(1.0, ge=1, le=50, description="cells, as a multiple of the default; a new value builds anew")
    rate_spread: float = Field(0.6, ge=0, le=0.8, description="standard deviation of the log of cells' rates")
    flicker: float = Field(0.33, ge=0, le=0.4, description="each cell's relative change of rate within a second")
    drift: float = Field(0.13, ge=0, le=0.3, description="each cell's relative change of rate within a minute")
    input_per_logit: float | None = Field(
        None, gt=0, le=0.1, description="input to a choice pool per unit of log-odds; calibrated by default"
    )
    ofc_drives: Literal["choice", "learning"] = Field(
        "choice",
        description="two-step wiring: the talk's, or the 2022 study's in which PL holds the values that choose",
    )


def calibration() -> dict[str, Any]:
    return json.loads(CALIBRATION_FILE.read_text())
