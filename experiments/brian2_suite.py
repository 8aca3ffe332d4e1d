"""Brian2's own standalone tests, on the `circuit` device. Those that fail there are run on `cpp_standalone` too."""

import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from circuit.forks import cores
from experiments._results import write_results

# Brian2's own groups of tests: their markers, and the device's options. The last group selects its device by name.
GROUPS = {
    "one run": ("standalone_compatible and not multiple_runs", {}),
    "several runs": ("standalone_compatible and multiple_runs", {"build_on_run": False}),
    "written for cpp_standalone": ("cpp_standalone", None),
}
TEXT = [
    f"These are the tests that Brian2 {version('brian2')} runs on a standalone device, the long ones and those of "
    "OpenMP included. The tests that ask for `cpp_standalone` by name get the `circuit` device under that name. The "
    "tests of the GSL solvers need that library, and are left out.",
    "A test that does not pass is run again on Brian2's own device. An exception is one that passes only there.",
]


class Outcomes(dict):
    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self[report.nodeid] = report.outcome


def run_tests(group, tuned, only=None):
    import brian2
    import pytest
    from brian2.devices.device import all_devices
    from brian2.tests import PreferencePlugin, make_argv

    import circuit.device  # noqa: F401

    markers, options = GROUPS[group]
    if tuned:
        all_devices["cpp_standalone"] = all_devices.pop("circuit")
    brian2.prefs.codegen.target = "numpy"
    brian2.prefs.devices.cpp_standalone.extra_make_args_unix = ["-j1"]
    preferences, outcomes = PreferencePlugin(brian2.prefs), Outcomes()
    if options is not None:
        preferences.device = "cpp_standalone"
        preferences.device_options = {"directory": None, "with_output": False, **options}
    home = Path(brian2.__file__).parent / "tests"
    tests = [str(home / name) for name in only or [""]]
    pytest.main([*make_argv(tests, markers), "-p", "no:cacheprovider"], plugins=[preferences, outcomes])
    return dict(outcomes)


def measure(group):
    ours = run_in_child(group, True)
    others = [test for test, outcome in ours.items() if outcome != "passed"]
    stock = run_in_child(group, False, others) if others else {}
    return (
        pd.DataFrame({"circuit": ours, "cpp_standalone": stock}).rename_axis("test").reset_index().assign(group=group)
    )


def run_in_child(*arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        return child.submit(run_tests, *arguments).result()


def main():
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(cores()) as pool:
        os.environ.setdefault("CIRCUIT_CACHE", folder)
        tests = pd.concat(pool.map(measure, GROUPS), ignore_index=True)
    tests["exception"] = (tests["circuit"] != "passed") & (tests["cpp_standalone"] == "passed")
    counts = tests.assign(tests=1, passed=tests["circuit"] == "passed").groupby("group", sort=False)
    tables = {"counts": ("Tests in each group", counts[["tests", "passed", "exception"]].sum().reset_index())}
    if len(others := tests[tests["circuit"] != "passed"]):
        tables["others"] = ("Tests that did not pass", others[["test", "circuit", "cpp_standalone", "exception"]])
    write_results("brian2_suite", "Brian2's own tests", TEXT, tables)


if __name__ == "__main__":
    main()
