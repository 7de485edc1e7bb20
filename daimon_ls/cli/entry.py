# PYTHON_ARGCOMPLETE_OK
"""The program's entry point. It answers the most frequent calls without loading the parser."""

import sys

from daimon_ls import __version__


def main() -> int:
    if sys.argv[1:] == ["--version"]:  # editors ask at every start
        print(f"daimon-ls {__version__}")
        return 0
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):  # after each tool call
        from daimon_ls.hook.main import run

        run()
    from daimon_ls.cli import main

    return main.main()
