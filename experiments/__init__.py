"""Short scripts on the public API, one for each question. Run one with `python -m experiments.NAME`."""
