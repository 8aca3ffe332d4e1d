"""The largest recording that is read. Each limit is checked before the memory is spent."""

from circuit.errors import InputError

LIMITS = {
    "trials": 2_000_000,
    "units": 50_000,
    "spikes": 500_000_000,
    "counts in one array": 500_000_000,
    "bytes in a table": 500_000_000,
    "bytes in a spikes table": 4_000_000_000,
}


def check_limit(kind: str, amount: int, source: object) -> None:
    if amount > LIMITS[kind]:
        raise InputError(f"{source} is past the limit of {LIMITS[kind]:,} {kind}. Split it into smaller parts.")
