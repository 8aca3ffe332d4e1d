import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from circuit.engine import toolchain
from circuit.engine.blueprint import Blueprint, Group, Operation
from circuit.engine.program import execute

CELLS, STEP = 200_003, 0.001
# Threefry-4x32-13 in Random123's kat_vectors: counter, key and result.
KNOWN_ANSWERS = [
    ("0 0 0 0", "0 0 0 0", "531c7e4f 39491ee5 2c855a92 3d6abf9a"),
    ("ffffffff " * 4, "ffffffff " * 4, "c4189358 1c9cc83a d5881c67 6a0a89e0"),
    (
        "243f6a88 85a308d3 13198a2e 03707344",
        "a4093822 299f31d0 082efa98 ec4e6c89",
        "4aa71d8f 734738c2 431fc6a8 ae6debf1",
    ),
]
PROBE = r"""
#include <cstdio>
#include "noise.h"
int main() {
    uint32_t x[8];
    for (auto &word : x) scanf("%x", &word);
    circuit::threefry(x, x + 4);
    for (int k = 0; k < 4; k++) printf("%08x ", x[k]);
    uint32_t bits[circuit::BLOCK];
    float normal[circuit::BLOCK];
    for (uint64_t step = 0; step < 200; step++) {
        circuit::random_bits(bits, {1, 2, 0, step});
        circuit::fill_randn(normal, {1, 2, 0, step});
        for (int k = 0; k < circuit::BLOCK; k++) printf("\n%u %.9g", bits[k], normal[k]);
    }
}
"""


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    shutil.copy(Path(toolchain.__file__).parent / "templates" / "noise.h", folder)
    (folder / "probe.cpp").write_text(PROBE)
    subprocess.run(["g++", *toolchain.flags(), "probe.cpp", "-o", "probe"], cwd=folder, check=True)
    return lambda words: subprocess.check_output([folder / "probe"], input=words, text=True).splitlines()


@pytest.mark.parametrize(("counter", "key", "answer"), KNOWN_ANSWERS)
def test_generator_gives_the_published_answers(probe, counter, key, answer):
    assert probe(f"{counter} {key}")[0].strip() == answer


def test_series_agree_with_exact_box_muller(probe):
    bits, normal = np.loadtxt(probe("0 " * 8)[1:]).T.reshape(2, -1, 2, 128)
    first, turn = bits[:, 0].astype(np.uint32), bits[:, 1].astype(np.uint32)
    radius = np.sqrt(-2 * np.log((first >> 1 | 1).astype(np.float32) / 2.0**31, dtype=float)) * np.where(
        turn & 1, -1, 1
    )
    angle = turn.view(np.int32) * np.pi / 2**32
    assert normal == pytest.approx(np.stack([radius * np.sin(angle), radius * np.cos(angle)], axis=1), abs=2e-5)


def draws(seed):
    code = Operation("earlier = first\nfirst = randn()\nother = randn()\nuniform = rand()", STEP)
    names = ["earlier", "first", "other", "uniform"]
    group = Group(CELLS, "".join(f"{name} : 1\n" for name in names), STEP, operations=[code])
    with execute(Blueprint({"cells": group}, 5 * STEP), {}, seed) as run:
        return {name: run[f"cells.{name}"].astype(float) for name in names}


def test_noise_has_the_right_distributions():
    drawn = draws(1)
    assert stats.kstest(drawn["first"], "norm").pvalue > 0.001
    assert stats.kstest(drawn["uniform"], "uniform").pvalue > 0.001
    assert stats.kurtosis(drawn["other"]) == pytest.approx(0, abs=0.05)


def test_noise_is_independent_across_cells_steps_uses_and_seeds():
    drawn = draws(1)
    own = drawn["first"]
    neighbours = [np.roll(own, lag) for lag in (1, 2, 16, 64, 128, 192, 256, 512)]
    for other in [drawn["earlier"], drawn["other"], drawn["uniform"], draws(2)["first"], *neighbours]:
        for power in (1, 2):
            assert abs(np.corrcoef(own**power, other**power)[0, 1]) < 4 / np.sqrt(CELLS)
    assert np.array_equal(own, draws(1)["first"])
