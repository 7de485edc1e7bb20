PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
ENV := $(VENV)/.installed

.PHONY: demo test lint format env

demo: $(ENV)
	@$(BIN)/daimon-ls demo

test: lint
	$(BIN)/pytest -q -n auto

lint: $(ENV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(ENV)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

env: $(ENV)

$(ENV): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

include $(wildcard make/*.mk)
