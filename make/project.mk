.PHONY: docs bench test-installs python3.13

docs: $(ENV)
	$(BIN)/python -m tests.support.reference

# About 35 minutes, and 8 GB of disk. BENCH="release sync" runs only those parts.
bench: $(ENV) editor-tools
	$(BIN)/python -m benchmarks $(BENCH)

test-installs: $(ENV) python3.13
	PYTHON_3_13=$(PYTHON_3_13) $(BIN)/pytest -q tests/installs

# From PATH, or else from conda-forge.
PYTHON_3_13 = $(or $(shell python3.13 -c 'import sys; print(sys.executable)' 2>/dev/null),$(abspath .tools/python3.13/bin/python3.13))
python3.13:
	@[ -x $(PYTHON_3_13) ] || micromamba create -q -y -p $(abspath .tools/python3.13) -c conda-forge python=3.13
