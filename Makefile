PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
ENV := $(VENV)/.installed
# Slow tests lie together, so workers must share them out as they go.
PARALLEL := -q -n auto --dist worksteal
# Scratch folders go on a RAM disk, if there is one with 4 GB free that lets programs run.
IN_MEMORY := $(shell findmnt -nbo AVAIL,OPTIONS /dev/shm 2>/dev/null | \
	awk '$$1 > 4e9 && !/noexec/ { print "TMPDIR=/dev/shm"; exit }')
# A test that hangs fails.
export PYTEST_TIMEOUT ?= 600
# Or each of pytest's workers would compile every test again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo quick test test-all lint format env tools

demo: $(ENV)
	@$(BIN)/daimon-ls demo

# The rules, search and the reading of code, without the tests that start many processes.
quick: $(ENV)
	$(BIN)/ruff check .
	$(IN_MEMORY) $(BIN)/pytest $(PARALLEL) -n 2 tests/model tests/test_settings.py tests/team/scope tests/lsp/render/test_escape.py \
		tests/code/pins tests/code/mentions tests/code/syntax tests/memory/read/test_search.py tests/memory/test_frozen.py

test: lint
	$(IN_MEMORY) $(BIN)/pytest $(PARALLEL)

# Before a release: every test on every target that it can run on, with no forking and real waits.
test-all:
	COLD_STARTS=1 $(MAKE) FULL=1 test test-gits test-transports test-forges test-agents test-installs test-windows test-editors

lint: $(ENV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/lint-imports

format: $(ENV)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

env: $(ENV)

# What the test targets would each install on first use.
tools: sshd actionlint agent-tools gits windows-tools python3.13 editor-tools node_modules/.installed

$(ENV): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

include $(wildcard make/*.mk)
