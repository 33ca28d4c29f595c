# SPDX-License-Identifier: GPL-2.0
"""List the commands and the common variables."""

import importlib
import pkgutil

from lab import commands
from lab.core import target
from lab.core.settings import Settings

VARIABLES = '''
Variables (Documentation/manual/using.rst has them all):
  TARGET=name       the machine; mipsel by default
  STOCK=1           the same kernel without the series
  LINUX=path        your own source tree or release tarball
  LINUX_VERSION=x.y which of Debian's kernels to fetch
  ARCHES=names      for apply and export: {families}
  SKIP=patches      leave these out, if they conflict with your tree
  VARIANT=names     more kernel options: system, another of those in
                    tools/lab/configs/variants/, or your own fragment
  CMD='...'         the shell command to profile
  PACKAGES='...'    Debian packages to put in the guest
  FILES='...'       your own files to put in the guest
  DATA=file         for report: a recording; SYMFS=dir has its programs
  OUT=dir           where results go; out/ by default
'''


def main(settings: Settings) -> None:
    print('Commands:')
    for module in pkgutil.iter_modules(commands.__path__):
        text = importlib.import_module(f'lab.commands.{module.name}').__doc__
        summary = (text or '').partition('\n')[0]
        print(f'  make {module.name.replace("_", "-"):12} {summary}')
    variables = VARIABLES.format(families=', '.join(target.families()))
    print(f'{variables}\nTargets: {" ".join(target.names())}')
