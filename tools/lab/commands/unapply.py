# SPDX-License-Identifier: GPL-2.0
"""Undo "make apply"."""

from .. import install
from ..settings import Settings


def main(settings: Settings) -> None:
    print(install.unapply(install.users_tree(settings)))
