# SPDX-License-Identifier: GPL-2.0
"""Measure the unwinder beside dwarf, frame pointers and samply.

PROGRAMS=router,go  some of the systems that the manual lists
SAMPLY=path         samply's program, for TARGET=x86_64; else it is left out
"""

import shutil

from lab.core import figures
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.measure import rivals, systems

USUAL = 'router build go rust'


def main(settings: Settings) -> None:
    target, catalogue = settings.target, systems.catalogue()
    samply = settings.path('SAMPLY')
    if samply and not shutil.which(samply):
        raise LabError(f'SAMPLY: {samply} is not a program')
    if samply and target.debian != 'amd64':
        raise LabError('SAMPLY needs TARGET=x86_64')
    names = settings.with_default(PROGRAMS=USUAL).some_of('PROGRAMS',
                                                          catalogue)
    for name in names:
        if why := catalogue[name].obstacle(target):
            raise LabError(f'{name} cannot run on {target.name}: {why}')
    commit = figures.commit()
    for name in names:
        table = figures.Table(rivals.HEADS,
                              rivals.rows(settings, catalogue[name], samply))
        print(table, flush=True)
        figures.record(settings, f'rivals {target.name}', table, commit)
