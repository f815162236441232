PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench

demo: .venv/installed-core
	$(BIN)/askwise demo

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q

bench: .venv/installed-bench .venv-smurff/installed
	$(BIN)/python -m benchmarks $(ONLY)

# SMURFF, a peer in the benchmarks, has no build for Python 3.15.
.venv-smurff/installed:
	python3.14 -m venv .venv-smurff
	.venv-smurff/bin/pip install --quiet --disable-pip-version-check smurff==1.1
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e ".$(if $(filter core,$*),,[$*])"
	touch $@
