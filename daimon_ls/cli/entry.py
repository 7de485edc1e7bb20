# PYTHON_ARGCOMPLETE_OK
"""The program's entry point. It answers the most frequent calls without loading the parser."""

import atexit
import gc
import sys

from daimon_ls import __version__


def main() -> int:
    if sys.argv[1:] == ["--version"]:  # editors ask at every start
        print(f"daimon-ls {__version__}")
        return 0
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):  # after each tool call
        from daimon_ls.hook.main import run

        run()
    gc.set_threshold(50_000)  # collecting while modules load costs a tenth of a short command
    atexit.register(gc.freeze)  # and so does collecting them at exit
    from daimon_ls.cli import main

    return main.main()
