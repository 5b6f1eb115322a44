# Each target does its own set-up in .venv.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PIP := $(BIN)/python -m pip install --quiet

.PHONY: demo test lint reference picture

demo: .venv/.core
	$(BIN)/groundswell demo -o out/demo

test: .venv/.dev
	$(BIN)/python -m pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/.core
	$(BIN)/python -m scripts.reference

picture: .venv/.dev
	$(BIN)/python -m scripts.picture

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | .venv/pyvenv.cfg
	$(PIP) --editable .
	touch $@

.venv/.dev: pyproject.toml .venv/.core
	$(PIP) --editable ".[train,syntax,cluster,dev]" torch==2.13.0
	$(BIN)/python scripts/install_pipeline.py
	touch $@
