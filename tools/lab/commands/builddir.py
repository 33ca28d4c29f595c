# SPDX-License-Identifier: GPL-2.0
"""Print the kernel's Kbuild output directory."""

from .. import kernel
from ..settings import Settings


def main(settings: Settings) -> None:
    print(kernel.locate(settings).directory)
