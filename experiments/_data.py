"""Where the public recordings are."""

import os
from pathlib import Path


def real_data(*names):
    if "CIRCUIT_DATA" not in os.environ:
        raise SystemExit(f"Set CIRCUIT_DATA to the folder that holds {names[0]}/.")
    return Path(os.environ["CIRCUIT_DATA"], *names)
