"""`python -m daimon_ls`."""

import sys

from daimon_ls.cli.main import main

sys.exit(main())
