# SPDX-License-Identifier: GPL-2.0
"""Boot Debian, "perf record -g" a program (CMD), and show its call graph."""

from pathlib import Path

from lab.core import apt, cache
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.guest.guest import Guest
from lab.profile import profile, report, results, workload
from lab.profile.recording import Recording


def main(settings: Settings) -> None:
    work, out = workload.choose(settings), settings.out
    results.prepare(out)
    # Counted time lets a sample fall on any instruction, on any host.
    settings = settings.with_default(ICOUNT='1')
    guest = profile.perf_guest(settings, work.packages)
    apt.install(report.PACKAGES)
    with cache.scratch() as scratch:
        trouble = profile.record(settings, guest, work.command, scratch)
        if trouble and all(path.name == 'kallsyms'
                           for path in scratch.iterdir()):
            raise LabError(trouble)
        try:
            print(_report(settings, guest, scratch))
        except (LabError, OSError) as error:
            trouble = f'{trouble}\nThere is no report: {error}'.lstrip()
        names = sorted(path.name for path in scratch.iterdir())
        results.publish(scratch, out, failed=bool(trouble))
    print(f'In {out}: {" ".join(names)}', flush=True)
    if trouble:
        raise LabError(trouble)


def _report(settings: Settings, guest: Guest, directory: Path) -> str:
    guest.copy_root(directory / 'symfs')
    (directory / 'symfs' / results.STAMP).touch()
    return report.write(settings, Recording.left_by_run(directory),
                        str(guest.kernel), directory)
