# SPDX-License-Identifier: GPL-2.0
"""Put the series on your own tree, LINUX=dir: as commits, if it is in git."""

from lab.core.settings import Settings
from lab.series import install, selection


def main(settings: Settings) -> None:
    tree = install.users_tree(settings)
    print(install.apply(tree.path, selection.chosen(tree, settings)
                        if settings.words('ARCHES') else tree.patches()))
