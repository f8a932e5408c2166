"""The `kiln` command."""

import os
import signal
import sys

from .tuning import COMMAND


def main() -> None:
    for number in signal.SIGPIPE, signal.SIGXFSZ:  # which Python ignores
        signal.signal(number, signal.SIG_DFL)
    os.execv(COMMAND, ["kiln", *sys.argv[1:]])


if __name__ == "__main__":
    main()
