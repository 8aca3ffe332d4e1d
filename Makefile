# Each target first installs what it needs into .venv. PYTHON chooses the interpreter: 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin
LOWEST ?= .venv/lowest

.PHONY: run test lint docs lowest

run: .venv/has-circuit
	$(BIN)/circuit run --out out

test: .venv/has-test
	CIRCUIT_TEST_SEED=$(SEED) OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadgroup $(ARGS)

lint: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/has-docs
	$(BIN)/mkdocs build --quiet
	@echo Open site/index.html

# The tests of the commands and their files, with each dependency at the lowest version that pyproject.toml allows.
lowest: | $(BIN)/pip
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable ".[cluster,export]"
	$(BIN)/uv pip install --quiet --python $(LOWEST) hypothesis psutil pytest
	OPENBLAS_NUM_THREADS=1 $(LOWEST)/bin/python -m pytest $(or $(ARGS),tests/platform)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("circuit needs Python 3.11 or newer: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/has-circuit: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/has-docs: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable ".[docs]"
	@touch $@ .venv/has-circuit

.venv/has-test: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[test]"
	@touch $@ .venv/has-circuit
