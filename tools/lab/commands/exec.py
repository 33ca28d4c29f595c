# SPDX-License-Identifier: GPL-2.0
"""Run static programs of your own (FILES, CMD) in a guest with no Debian."""

from dataclasses import replace

from .. import kernel, workload
from ..errors import LabError
from ..guest import Guest, Job
from ..settings import Settings


def main(settings: Settings) -> None:
    files = workload.user_files(settings)
    argv = settings.split('CMD')
    if not argv:
        raise LabError("give a command: make exec FILES=prog CMD='./prog'")
    guest = Guest.configured(settings, kernel.build(settings), files=files)
    guest = replace(guest, stoppable=True)
    print(guest.run([Job(argv)], settings.out)[0].output)
