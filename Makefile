PYTHON ?= python3
PYBKT_PYTHON ?= python3.12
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

bench: .venv/installed-bench .venv-smurff/installed .venv-pybkt/installed
	$(BIN)/python -m benchmarks $(ONLY)

# SMURFF, a peer in the benchmarks, has no build for Python 3.15.
.venv-smurff/installed:
	python3.14 -m venv .venv-smurff
	.venv-smurff/bin/pip install --quiet --disable-pip-version-check smurff==1.1
	touch $@

# pyBKT's C++ build needs NumPy 1, which ends at Python 3.12.
.venv-pybkt/installed:
	$(PYBKT_PYTHON) -m venv .venv-pybkt
	.venv-pybkt/bin/pip install --quiet numpy==1.26.4 pandas==2.2.3 scikit-learn==1.5.2 requests wheel setuptools
	.venv-pybkt/bin/pip install --quiet --no-deps --no-build-isolation --no-binary pybkt pybkt==1.4.3
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e ".$(if $(filter core,$*),,[$*])"
	touch $@
