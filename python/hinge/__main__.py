"""`python -m hinge` runs the command, for an installation whose scripts are not on the path."""

import os
import subprocess
import sys

from ._binary import binary

if __name__ == "__main__":
    if os.name == "nt":  # Windows cannot replace a process by another.
        sys.exit(subprocess.call([binary(), *sys.argv[1:]]))
    os.execv(binary(), ["hinge", *sys.argv[1:]])
