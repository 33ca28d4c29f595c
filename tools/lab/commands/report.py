# SPDX-License-Identifier: GPL-2.0
"""Make the report, summary and flame graph of a board's recording (DATA)."""

from dataclasses import replace

from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.profile import report, results
from lab.profile.recording import Recording


def main(settings: Settings) -> None:
    source, out = _choose(settings), settings.out
    print(report.write(settings, source, source.data.name, out))
    print(f'In {out}:', *(name for name in report.FILES
                          if (out / name).exists()))


def _choose(settings: Settings) -> Recording:
    """What "make run" left beside a recording stands in for what is not given.

    Only then: beside another, symfs and kallsyms may be another machine's.
    """
    data = settings.path('DATA') or settings.out / 'perf.data'
    if (data / 'perf.data').exists():
        data /= 'perf.data'
    if not data.exists():
        raise LabError(f'DATA: {data} does not exist; give a perf.data, or '
                       'the text of "perf script"')
    if data.is_dir() and not (data / 'data').is_file():
        raise LabError(f'DATA: {data} is a directory with no perf.data in it')
    found = Recording(data)
    if data.name == 'perf.data' and results.is_left_by_run(data.parent):
        found = Recording.left_by_run(data.parent)
    symfs = settings.path('SYMFS')
    if symfs and not symfs.is_dir():
        raise LabError(f'SYMFS: {symfs} is not a directory')
    for name in ('KALLSYMS', 'VMLINUX'):
        if (path := settings.path(name)) and not path.is_file():
            raise LabError(f'{name}: {path} is not a file')
    return replace(found, symfs=symfs or found.symfs,
                   kallsyms=settings.path('KALLSYMS') or found.kallsyms,
                   vmlinux=settings.path('VMLINUX'))
