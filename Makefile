PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint test-trainer test-install fuzz

demo: .venv/installed
	$(BIN)/ttswatch --demo

test: .venv/installed-test
	$(BIN)/pytest -q -n auto

lint: .venv/installed-test .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-trainer: .venv/installed-test .venv/installed-trainer
	$(BIN)/pytest -q -m trainer

test-install: .venv/installed-test .venv/installed-installers
	$(BIN)/pytest -q -m install

fuzz: .venv/installed-test .venv/installed-fuzz
	$(BIN)/python tests/fuzz.py -max_total_time=600

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	$(BIN)/python -m compileall -q app parsers
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[$*]"
	$(BIN)/python -m compileall -q app parsers
	touch $@
