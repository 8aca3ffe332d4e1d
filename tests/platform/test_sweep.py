import json
import shutil
import signal
import socket
import subprocess
import sys

import h5py
import pandas as pd
import psutil
import pytest
from distributed import Client
from filelock import FileLock

import circuit
from circuit.commands.sweep import SweepError, cluster
from circuit.outputs import atomic_folder
from circuit.ownership import MANIFEST

SWEEP = 'level = "equations"\ntrials = 60\nseeds = 6\n[grid]\nalpha = [0.3, 0.9]\n'
RUNS = 12
DASK_WITHOUT_CIRCUIT = ("-c", "import sys; sys.modules['circuit'] = None; from dask.__main__ import main; main()")


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """A finished sweep, made by a script that has no main guard."""
    folder = tmp_path_factory.mktemp("sweep") / "mes expériences"
    folder.mkdir()
    (folder / "sweep.toml").write_text(SWEEP)
    (folder / "script.py").write_text('import circuit\nprint(len(circuit.sweep("sweep.toml", "out", workers=2)))')
    done = subprocess.run([sys.executable, "script.py"], cwd=folder, capture_output=True, text=True)
    assert done.stdout == f"{RUNS}\n", done.stderr
    return folder


def written(out):
    """When each run's recording was written."""
    return {file.parent.name: file.stat().st_mtime_ns for file in out.glob("run-*/recording.nwb")}


def assert_resumes(reference, out, **options):
    earlier = written(out)
    assert 0 < len(earlier) < RUNS
    circuit.sweep(reference / "sweep.toml", out, **options)
    assert earlier.items() < written(out).items()
    assert written(out).keys() == written(reference / "out").keys()
    assert (out / "runs.csv").read_bytes() == (reference / "out" / "runs.csv").read_bytes()


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_run_is_what_simulate_gives(reference):
    runs = pd.read_csv(reference / "out" / "runs.csv")
    assert set(runs["status"]) == {"done"}
    row = runs.query("alpha == 0.3 and seed == 5").squeeze()
    trials = circuit.simulate(level="equations", trials=60, seed=5, set={"alpha": 0.3}).trials
    assert circuit.load(reference / "out" / row["run"] / "recording.nwb").trials["choice"].equals(trials["choice"])
    assert row["repetition_accuracy"] == pytest.approx(trials.query("phase == 'repetition'")["reward"].mean())


def test_damaged_runs_are_redone_and_a_failed_run_spares_the_others(reference, tmp_path):
    out = shutil.copytree(reference / "out", tmp_path / "out")
    blocked, damaged, *others = pd.read_csv(out / "runs.csv")["run"]
    shutil.rmtree(out / blocked)
    (out / blocked).write_text("a file in the way")
    (out / damaged / "recording.nwb").write_bytes(b"cut short")
    earlier = written(out)
    with pytest.raises(SweepError, match=r"1 of 12 runs failed.*\n  alpha = 0.3, seed = 0: .* is a file") as failure:
        circuit.sweep(reference / "sweep.toml", out, workers=1)
    for runs in failure.value.runs, pd.read_csv(out / "runs.csv"):
        assert list(runs["status"]) == ["failed"] + ["done"] * (RUNS - 1)
    assert len(circuit.load(out / damaged / "recording.nwb").trials) == 60
    assert all(written(out)[name] == earlier[name] for name in others)


def rerun(reference, out):
    return circuit.sweep(reference / "sweep.toml", out, workers=1)


def test_a_table_of_the_users_stops_the_sweep_before_it_starts(reference, tmp_path):
    (tmp_path / "runs.csv").write_text("run,status,error\r\n1,lost the rat,none\r\n", newline="")
    with pytest.raises(circuit.InputError, match=r"would replace .*runs\.csv"):
        rerun(reference, tmp_path)
    assert [(file.name, "rat" in file.read_text()) for file in tmp_path.iterdir()] == [("runs.csv", True)]


@pytest.mark.parametrize("listed", [True, False], ids=["listed", "from the first release"])
def test_a_sweep_replaces_its_own_table_only_while_that_is_unchanged(reference, tmp_path, listed):
    out = shutil.copytree(reference / "out", tmp_path / "out")
    if not listed:
        shutil.rmtree(out / "figures")
        for name in MANIFEST, "effects.csv", "report.html":
            (out / name).unlink()
    table = out / "runs.csv"
    own = table.read_bytes()
    for edited in own.replace(b"\r\n", b",note\r\n"), own.replace(b",done,", b",done,1", 1):
        table.write_bytes(edited)
        with pytest.raises(circuit.InputError, match=r"would replace .*runs\.csv"):
            rerun(reference, out)
        assert table.read_bytes() == edited
    table.write_bytes(own)
    assert len(rerun(reference, out)) == RUNS


def test_a_run_that_the_user_added_to_is_never_done_over(reference, tmp_path):
    out = shutil.copytree(reference / "out", tmp_path / "out")
    folder = out / pd.read_csv(out / "runs.csv")["run"][0]
    with h5py.File(folder / "recording.nwb", "r+") as file:
        file["analysis/mine"] = [1, 2, 3]
    with atomic_folder(folder) as results:
        (results / "report.html").write_text("an analysis of this run")
    earlier = written(out)
    assert set(rerun(reference, out)["status"]) == {"done"}
    (folder / "run.json").unlink()
    with pytest.raises(SweepError, match=r"1 of 12 runs failed.*\n.*would replace .*recording\.nwb"):
        rerun(reference, out)
    assert written(out) == earlier


def test_each_run_can_be_fitted_and_analysed(tmp_path):
    analyze = {"regressors": ["reward"], "null": "shuffle"}
    runs = circuit.sweep({"level": "rate", "trials": 40, "fit": True, "analyze": analyze}, tmp_path)
    folder = tmp_path / runs["run"][0]
    assert runs["fit_alpha"][0] == pytest.approx(pd.read_csv(folder / "fit" / "fits.csv")["alpha"][0])
    assert (
        runs["coding"][0] == json.loads((folder / "analysis/summary.json").read_bytes())["verdicts"]["coding"]["label"]
    )
    assert set(pd.read_csv(folder / "analysis" / "units.csv")["variable"]) == {"reward"}


def test_two_sweeps_cannot_share_a_folder(reference, tmp_path):
    with FileLock(tmp_path / ".sweep.lock"), pytest.raises(circuit.InputError, match="Another sweep"):
        circuit.sweep(reference / "sweep.toml", tmp_path)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 1), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_stopped_sweep_leaves_no_child_and_resumes(reference, tmp_path, start, wait_for, stop, status):
    sweep = start("-m", "circuit", "sweep", reference / "sweep.toml", "--out", tmp_path, "--workers", 1)
    wait_for(lambda: written(tmp_path))
    children = sweep.children(recursive=True)
    sweep.send_signal(stop)
    assert "Traceback" not in sweep.communicate(timeout=60)[1]
    assert sweep.returncode == status
    assert children
    wait_for(lambda: not any(map(alive, children)), seconds=10)
    assert not (tmp_path / "runs.csv").exists()
    assert_resumes(reference, tmp_path, workers=1)


def test_a_killed_worker_costs_at_most_its_run(reference, tmp_path, start, wait_for):
    sweep = start("-m", "circuit", "sweep", reference / "sweep.toml", "--out", tmp_path, "--workers", 1)
    wait_for(lambda: [each for each in sweep.children() if "popen_loky" in " ".join(each.cmdline())])[0].kill()
    assert "1 of 12 runs failed" in sweep.communicate(timeout=180)[1]
    assert sweep.returncode == 1
    assert len(written(tmp_path)) == RUNS - 1


@pytest.fixture
def dask(tmp_path, start, wait_for):
    """The address of a scheduler that lacks circuit, and a function that starts a worker for it."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": tmp_path}
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    contact = tmp_path / "scheduler.json"
    start(*DASK_WITHOUT_CIRCUIT, "scheduler", *loopback, "--port", 0, "--scheduler-file", contact, **quiet)
    wait_for(lambda: contact.exists() and contact.read_text().strip().endswith("}"))
    address = json.loads(contact.read_text())["address"]
    options = [address, *loopback, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path]
    return address, lambda program=("-m", "dask"): start(*program, "worker", *options, **quiet)


def test_a_worker_without_circuit_stops_the_sweep_until_it_is_replaced(tmp_path, start, dask):
    address, start_worker = dask
    (tmp_path / "sweep.toml").write_text('level = "equations"\ntrials = 60')
    lacking = start_worker(DASK_WITHOUT_CIRCUIT)
    sweep = start("-m", "circuit", "sweep", tmp_path / "sweep.toml", "--out", tmp_path / "out", "--scheduler", address)
    assert "Install circuit for the Python of every worker" in sweep.communicate(timeout=120)[1]
    assert sweep.returncode == 2
    lacking.kill()
    start_worker()
    assert list(circuit.sweep(tmp_path / "sweep.toml", tmp_path / "out", scheduler=address)["status"]) == ["done"]


def test_dask_gives_the_local_results_though_a_worker_and_the_client_are_killed(
    reference, tmp_path, start, wait_for, dask
):
    (address, start_worker), out = dask, tmp_path / "out"
    workers = [start_worker() for _ in range(2)]
    with Client(address, set_as_default=False) as watcher:
        watcher.wait_for_workers(2, timeout=180)
    client = start("-m", "circuit", "sweep", reference / "sweep.toml", "--out", out, "--scheduler", address)
    with Client(address, set_as_default=False) as watcher:
        wait_for(lambda: all(watcher.processing().values()))  # each has taken a run
    workers[0].kill()
    wait_for(lambda: written(out))
    client.kill()
    client.wait()
    assert_resumes(reference, out, scheduler=address)
    for name in list(written(out))[::5]:
        local, remote = (circuit.load(each / name / "recording.nwb").trials for each in (reference / "out", out))
        pd.testing.assert_frame_equal(local, remote)


def test_a_scheduler_that_does_not_answer_is_bad_input(reference, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(circuit.InputError, match="Cannot reach"):
            circuit.sweep(reference / "sweep.toml", tmp_path, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
