#!/bin/sh
# run.sh TOOLS_DIR VENV_BIN [PYTEST_ARGUMENT...] runs pytest under the Python of install.sh.
set -eu

. "$(dirname "$0")/wine.sh"

"$bin/uv" build -q --wheel --clear --out-dir "$tools/wheel"
# Wine would ask its device drivers about the volume at every `stat`, which takes six times as long.
WINEDLLOVERRIDES="winedevice.exe,plugplay.exe,$WINEDLLOVERRIDES"
end_wine() { wineserver --kill || true; } # it fails if Wine has already ended
trap end_wine EXIT
# Through pipes: Windows Python cannot take a redirected file or a closed input for its own.
# Wine's services hold those pipes for as long as any process is left, such as a test's server.
windows_python() {
    {
        status=0
        true | timeout --foreground 30m wine "$python/python.exe" "$@" 2>&1 || status=$?
        echo $status >"$tools/wine-status"
        end_wine
    } | cat
    return "$(cat "$tools/wine-status")"
}
customize="$python/Lib/site-packages/sitecustomize.py"
rm -rf "$customize" "$python/Lib/site-packages/daimon_ls" # or a renamed module may stay behind
# By the Windows pip, which writes daimon-ls.exe.
windows_python -m pip install -q --no-index --no-deps --force-reinstall --no-warn-script-location \
    "Z:$(echo "$tools"/wheel/*.whl)"
windows_python -P tests/windows/packed_imports.py
cp tests/windows/packed_imports.py "$customize"
# The tests read files as UTF-8. The product's processes do not inherit that.
windows_python -X utf8 -m pytest -p no:cacheprovider "$@"
