TOOLS := .tools
NODE_ENV_READY := node_modules/.installed
VSIX := dist/daimon-ls.vsix
VSCODE_TESTS := tests/editors/test_python_finder.py $(wildcard tests/editors/test_vscode*.py)
EDITOR_TOOLS := PATH="$(abspath $(TOOLS))/bin:$$PATH"

.PHONY: vsix lint-editors editor-tools test-editors test-terminal-editors test-vscode screenshots

vsix: $(ENV) $(NODE_ENV_READY)
	rm -rf vscode-client/dist
	mkdir -p $(dir $(VSIX))
	$(BIN)/pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir vscode-client/dist .
	npm run --silent package

lint-editors: $(NODE_ENV_READY) editor-tools
	npm run --silent lint
	$(EDITOR_TOOLS) stylua --check --config-path nvim/.stylua.toml nvim plugin

editor-tools: $(ENV)
	$(BIN)/pip install --quiet --disable-pip-version-check -r tests/editors/requirements.txt
	tests/editors/install-tools.sh $(TOOLS)

test-editors: lint-editors test-terminal-editors test-vscode

test-terminal-editors: $(NODE_ENV_READY) editor-tools
	$(EDITOR_TOOLS) $(BIN)/pytest -v $(filter-out $(VSCODE_TESTS),$(wildcard tests/editors/test_*.py))

# One test at a time: VS Code alone keeps two cores busy.
test-vscode: vsix editor-tools
	$(EDITOR_TOOLS) $(BIN)/pytest -v $(VSCODE_TESTS)

screenshots: vsix editor-tools
	$(EDITOR_TOOLS) $(BIN)/python -m tests.editors.screenshots docs/images
	$(BIN)/python -m tests.editors.icon

$(NODE_ENV_READY): package.json package-lock.json vscode-client/package.json
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	touch $@
