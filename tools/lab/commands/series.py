# SPDX-License-Identifier: GPL-2.0
"""Write the series as mails, to OUT or out/series."""

from lab.core import process
from lab.core.settings import Settings
from lab.series import destination, linux, mail


def main(settings: Settings) -> None:
    out = destination.location(settings, 'series')
    revision = settings.number('REVISION', 1)
    with destination.replacing(out, 'series') as scratch:
        mail.export(linux.choose(settings), scratch, revision=revision,
                    sign_off=settings.flag('SIGNOFF'))
    for private in out.glob(f'*-{mail.SECURITY}'):
        process.say(f'{private.name} may fix vulnerabilities: read the '
                    "kernel's Documentation/process/security-bugs.rst first")
    print(out)
