"""The `snncc` command of the wheel, which hands the process over to the compiler."""

import os
import signal
import sys

from snncc.compiler import own_compiler
from snncc.errors import Error


def main() -> None:
    # Python ignores these signals, and the compiler would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        compiler = str(own_compiler())
        os.execv(compiler, [compiler, *sys.argv[1:]])
    except (Error, OSError) as error:
        print(f"snncc: error: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
