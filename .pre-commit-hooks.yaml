# It runs the daimon-ls that the committer has installed, and fails only with `args: [--check]`.
# It names no stage, because no name suits both older and newer versions of pre-commit.
- id: daimon-ls-diff
  name: notes on the code that changes
  description: Shows what teammates decided about the code that this commit changes or deletes.
  language: system
  entry: >-
    sh -c 'command -v daimon-ls >/dev/null || exit 0;
    daimon-ls diff --staged "$@" || case " $* " in *" --check "*) exit 1;; esac' sh
  pass_filenames: false
  always_run: true
  verbose: true
