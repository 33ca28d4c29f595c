# SPDX-License-Identifier: GPL-2.0
"""Put the series on your own tree, LINUX=dir: as commits, if it is in git."""

from lab.core.settings import Settings
from lab.series import install


def main(settings: Settings) -> None:
    print(install.apply(install.users_tree(settings)))
