# SPDX-License-Identifier: GPL-2.0
"""Write the patches that ARCHES need, for OpenWrt, Buildroot or Yocto."""

from lab.core import process
from lab.core.settings import Settings
from lab.series import destination, export, linux, selection


def main(settings: Settings) -> None:
    out = destination.location(settings, 'export')
    with destination.replacing(out, 'export') as scratch:
        base = linux.choose(settings, copy=False)
        count = export.write(base, selection.chosen(base, settings), scratch)
    process.say(f'Wrote {count} patches for Linux {base.release}, and the '
                f'options in {export.FRAGMENT}')
    print(out)
