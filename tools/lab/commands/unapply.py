# SPDX-License-Identifier: GPL-2.0
"""Undo "make apply"."""

from lab.core.settings import Settings
from lab.series import install


def main(settings: Settings) -> None:
    print(install.unapply(install.users_tree(settings).path))
