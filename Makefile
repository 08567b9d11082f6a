PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench figures

demo: .venv/.has-
	$(BIN)/aicfit select sample_data/cubic.csv

test: .venv/.has-test
	$(BIN)/pytest -q -n auto

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python .ci/complexity.py

# JOBS=text runs only the jobs whose name contains it.
bench: .venv/.has-bench
	$(BIN)/python -m compileall -q aicfit
	$(BIN)/python benchmarks/speed.py $(JOBS)
	$(BIN)/python benchmarks/library.py $(JOBS)

figures: .venv/.has-
	$(BIN)/python benchmarks/plain_aic.py sample_data/saturating.csv docs/images/plain-aic.png
	$(BIN)/aicfit select sample_data/cubic.csv -q --plot docs/images/select.png
	$(BIN)/aicfit select sample_data/calibration.csv -q -k 3 --plot docs/images/calibration.png
	$(BIN)/aicfit select sample_data/saturating.csv -q --plot docs/images/swings.png
	$(BIN)/aicfit select sample_data/drift.csv -q --plot docs/images/drift.png
	$(BIN)/aicfit select sample_data/load_cell.csv -q --plot docs/images/outlier.png
	$(BIN)/aicfit curves sample_data/elisa.csv -q --plot docs/images/elisa.png
	$(BIN)/aicfit select sample_data/throw.csv -q --sigma error --degree 2 --plot docs/images/paper.png --plot-style paper --x-label 't (s)' --y-label 'h (m)'
	$(BIN)/aicfit simulate degree -n 10 -n 100 -n 10000 --trials 4000 --seed 1 --plot docs/images/degree.png
	$(BIN)/aicfit simulate risk --trials 10000 --seed 1 --plot docs/images/risk.png

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	$(BIN)/python -m compileall -q aicfit
	touch $@

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[$*]'
	$(BIN)/python -m compileall -q aicfit
	touch $@
