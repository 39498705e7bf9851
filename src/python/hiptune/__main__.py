"""The command `hiptune`, which is the C++ program that the wheel holds."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these two signals, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin/hiptune", ["hiptune", *sys.argv[1:]])


if __name__ == "__main__":
    main()
