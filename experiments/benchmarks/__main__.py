"""Runs benchmarks, and updates their sections of results/benchmarks/README.md."""

import argparse
import inspect
import os
import pkgutil
import re
import sys
from importlib import import_module
from itertools import groupby
from pathlib import Path

INTRODUCTION = """# Benchmarks

```sh
pip install ".[benchmark]"                  # the peers; ANNarchy also needs CMake
python -m experiments.benchmarks [NAME...]  # rewrites the named sections, or all of them
```

Contenders do the same work in turn, on one core with one BLAS thread unless a section says otherwise. A benchmark
stops if their results disagree. A figure is the median wall time over the rounds, with the least and the greatest
in brackets. Ratios are taken within a round. Times drift between runs, so compare only within one table."""


def main() -> None:
    names = [each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)]) if each.name[0] != "_"]
    parser = argparse.ArgumentParser(prog="python -m experiments.benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(names)}; by default all")
    parser.add_argument("--no-write", action="store_true", help="print the figures, and leave the page as it is")
    options = parser.parse_args()
    if unknown := set(options.names).difference(names):
        parser.error(f"unknown benchmark {', '.join(unknown)}; choose from {', '.join(names)}")
    del sys.argv[1:]  # ANNarchy reads the command line on import
    os.environ["PATH"] = (
        f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # its build seeks Python there
    )
    # Libraries read these on import, which is why the imports below wait.
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")})
    skipped = []
    for name in options.names or names:
        try:
            section = measure(name)
        except ModuleNotFoundError as error:
            skipped.append(f'Skipped {name}, which needs {error.name}: pip install ".[benchmark]"')
            continue
        print(section, end="\n\n", flush=True)
        if not options.no_write:
            update_page(name, section, names)
    sys.exit("\n".join(skipped) or 0)


def measure(name: str) -> str:
    import pandas as pd

    from experiments._results import markdown_table
    from experiments.benchmarks._harness import cores, hardware

    with cores(1):
        benchmark = import_module(f"experiments.benchmarks.{name}")
        alike = groupby(benchmark.run(), key=lambda table: list(table.columns))
        tables = [markdown_table(pd.concat(group)) for _, group in alike]
    origin = f"`python -m experiments.benchmarks {name}` on {hardware()}."
    return "\n\n".join([f"## {name}", inspect.getdoc(benchmark) or "", *tables, origin])


def update_page(name: str, section: str, names: list[str]) -> None:
    from experiments._results import RESULTS, write_readme

    page = RESULTS / "benchmarks" / "README.md"
    _, *earlier = re.split(r"^(?=## )", page.read_text(encoding="utf-8") if page.exists() else "", flags=re.MULTILINE)
    sections = {text.split()[1]: text.strip() for text in earlier} | {name: section}
    write_readme(page.parent, [INTRODUCTION, *(sections[each] for each in names if each in sections)])


if __name__ == "__main__":
    main()
