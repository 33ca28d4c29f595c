# SPDX-License-Identifier: GPL-2.0
"""Runs one command, and turns an expected failure into one line."""

import importlib
import os
import signal
import sys

from lab.core import variables
from lab.core.errors import LabError
from lab.core.settings import Settings


def main() -> int:
    # Unwind the stack on these too, so that children and scratch files go.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    name = sys.argv[1] if len(sys.argv) > 1 else 'help'
    command = importlib.import_module(
        f'lab.commands.{name.replace("-", "_")}')
    settings = Settings(dict(os.environ))
    try:
        variables.check(settings)
        command.main(settings)
    except (LabError, OSError) as error:
        print(f'error: {error}', file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print('interrupted', file=sys.stderr)
        return 130
    return 0


if __name__ == '__main__':
    sys.exit(main())
