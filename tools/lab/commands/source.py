# SPDX-License-Identifier: GPL-2.0
"""Update the source that kernels are built from, and print its directory."""

from lab.core.settings import Settings
from lab.series import linux, source


def main(settings: Settings) -> None:
    base = linux.choose(settings)
    print(source.stock(base) if settings.stock else
          source.patched(base, source.location(base, settings.target)))
