# SPDX-License-Identifier: GPL-2.0
"""Run static programs of your own (FILES, CMD) in a guest with no Debian."""

from dataclasses import replace

from lab.build import kernel
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.guest.guest import Guest, Job
from lab.profile import workload


def main(settings: Settings) -> None:
    files = workload.user_files(settings)
    argv = settings.split('CMD')
    if not argv:
        raise LabError("give a command: make exec FILES=prog CMD='./prog'")
    guest = Guest.configured(settings, kernel.build(settings), files=files)
    guest = replace(guest, stoppable=True)
    print(guest.run([Job(argv)], settings.out)[0].output)
