.PHONY: test-windows windows-tools test-gits gits

# The oldest that we support, as in system/git.py, and the newest.
GITS := git-2.33.0 git

# Both targets run the tests that are marked for them. With FULL=1 they run all that can run there.
WINDOWS_MARKS := $(if $(FULL),windows or portable,windows)
GITS_MARKS := $(if $(FULL),,gits)
# Wine is slow to import a file, so pytest is given only those that have such a mark.
WINDOWS_FILES = $(shell grep -rlE --include='test_*.py' 'mark\.($(subst $() or ,|,$(WINDOWS_MARKS)))\b' tests)

# Under Windows Python on Wine, which has no git. ONLY=PATHS runs a part.
test-windows: windows-tools
	tests/windows/run.sh .tools $(BIN) $(PARALLEL) -m '$(WINDOWS_MARKS)' $(or $(ONLY),$(WINDOWS_FILES))

windows-tools: $(ENV)
	tests/windows/install.sh .tools $(BIN)

# The tests of sync, on conda-forge's builds.
test-gits: $(ENV) gits
	@set -e; for name in $(GITS); do \
		only=$(abspath .tools)/$$name/only; $$only/git version; \
		PATH="$$only:$$PATH" $(IN_MEMORY) $(BIN)/pytest $(PARALLEL) -m '$(GITS_MARKS)' tests/team/sync tests/team/clone; \
	done

gits:
	@set -e; for name in $(GITS); do \
		prefix=$(abspath .tools)/$$name; \
		[ -x $$prefix/bin/git ] || micromamba create -q -y -p $$prefix -c conda-forge $$(echo $$name | tr - =); \
		mkdir -p $$prefix/only && ln -sf ../bin/git $$prefix/only/git; \
	done
