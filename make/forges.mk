.PHONY: test-forges actionlint

ACTIONLINT := $(abspath .tools/actionlint)

# The GitHub Action and the GitLab example, against local repositories and an sshd on loopback.
test-forges: $(ENV) sshd actionlint
	PATH="$$PATH:$(ACTIONLINT)/bin" $(IN_MEMORY) $(BIN)/pytest -q tests/forges

actionlint:
	@[ -x $(ACTIONLINT)/bin/actionlint ] || micromamba create -q -y -p $(ACTIONLINT) -c conda-forge actionlint shellcheck
