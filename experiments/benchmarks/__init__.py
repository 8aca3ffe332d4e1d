"""The product beside its peers. `python -m experiments.benchmarks [NAME...]` runs the benchmarks; see `_harness`."""
