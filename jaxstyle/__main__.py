"""`python -m jaxstyle` is the same as `jaxstyle`."""

import sys

from jaxstyle.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
