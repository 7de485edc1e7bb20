.PHONY: docs bench test-installs

docs: $(ENV)
	$(BIN)/python -m tests.support.reference

# About twenty minutes, most of it daimon's. BENCH=--size=small runs one size.
bench: $(ENV)
	$(BIN)/python -m compileall -q daimon_ls
	$(BIN)/python benchmarks/compare.py $(BENCH)
	$(BIN)/python benchmarks/scaling.py

# Python 3.13 comes from PATH, or else from conda-forge.
test-installs: $(ENV)
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	@python=$$(python3.13 -c 'import sys; print(sys.executable)' 2>/dev/null) || { \
		python=$(abspath .tools/python3.13/bin/python3.13); [ -x "$$python" ] || \
		micromamba create -q -y -p $(abspath .tools/python3.13) -c conda-forge python=3.13; } && \
	PYTHON_3_13="$$python" $(BIN)/pytest -q tests/installs
