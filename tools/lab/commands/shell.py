# SPDX-License-Identifier: GPL-2.0
"""Open a shell in a guest that has perf; /out comes back on exit."""

import dataclasses

from lab.core import process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.guest.guest import Job
from lab.profile import profile

A_DAY = 24 * 60 * 60


def main(settings: Settings) -> None:
    # Without Debian, BusyBox answers to the name.
    bash = ['bash'] if settings.target.debian else []
    guest = dataclasses.replace(
        profile.perf_guest(settings, [*bash, *settings.words('PACKAGES')]),
        interactive=True, stoppable=False,
        timeout=settings.number('TIMEOUT', A_DAY))
    process.say(f'Type "exit" to leave, or Ctrl-A x to stop at once. Files '
                f'in /out are copied to {settings.out} on exit.')
    console = guest.boot([Job(['bash', '-i'])], settings.out)
    if console.failure:
        raise LabError(console.failure)
