# SPDX-License-Identifier: GPL-2.0
"""Print the kernel's Kbuild output directory."""

from lab.build import kernel
from lab.core.settings import Settings


def main(settings: Settings) -> None:
    print(kernel.locate(settings).directory)
