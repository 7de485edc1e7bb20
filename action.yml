name: daimon-ls
description: Shows the team's decisions that a pull request touches, as annotations and in the job's summary.

inputs:
  team:
    description: The ssh URL of the team's repository.
    required: true
  key:
    description: A read-only deploy key for it. Without one, only the documents in this repository are shown.
    default: ""
  known-hosts:
    description: Lines of a known_hosts file, if that host is neither github.com nor gitlab.com.
    default: ""
  check:
    description: With true, fail while a standing note is touched and nobody has confirmed it.
    default: "false"
  show-notes:
    description: Print the team's notes if this repository is private, also if it is internal, or always.
    default: private
  path:
    description: The folder of the checkout, as given to actions/checkout.
    default: .

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    # Outside the workspace and isolated, so that no file of the pull request is imported.
    - id: install
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        if [ ! -x daimon-ls/bin/daimon-ls ]; then
          "$PYTHON" -I -m venv daimon-ls
          daimon-ls/bin/python -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        fi

    # A fork's pull request can restore any cache of the base branch, so this one is encrypted.
    - if: inputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/daimon-ls-cache
        key: daimon-ls-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: daimon-ls-${{ github.job }}-

    - id: report
      shell: bash
      env:
        TEAM: ${{ inputs.team }}
        CHECK: ${{ inputs.check }}
        PROJECT: ${{ inputs.path }}
        DAIMON_LS_TEAM_KEY: ${{ inputs.key }}
        DAIMON_LS_KNOWN_HOSTS: ${{ inputs.known-hosts }}
        DAIMON_LS_SHOW_IN_CI: ${{ inputs.show-notes }}
      run: |
        options=(--team="$TEAM" --project="$PROJECT" --cache="$RUNNER_TEMP/daimon-ls-cache")
        case $CHECK in
          true) options+=(--check) ;;
          false | "") ;;
          *) echo "::error::The input check must be true or false."; exit 2 ;;
        esac
        exec "$RUNNER_TEMP/daimon-ls/bin/python" -I -m daimon_ls ci "${options[@]}"

    - if: ${{ !cancelled() && steps.report.outputs.cache-changed == 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/daimon-ls-cache
        key: daimon-ls-${{ github.job }}-${{ github.run_id }}-${{ github.run_attempt }}
