# SPDX-License-Identifier: GPL-2.0
"""Build the kernel, or only the Kbuild goals in GOALS."""

from lab.build import kernel
from lab.core.settings import Settings


def main(settings: Settings) -> None:
    goals = settings.split('GOALS')
    built = kernel.build(settings, goals)
    print(built.directory if goals else built.image)
