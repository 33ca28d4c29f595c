# SPDX-License-Identifier: GPL-2.0
"""Recording a workload in a guest."""

from dataclasses import replace
from pathlib import Path

from lab.build import busybox, debian, kernel, perf_build
from lab.core import process
from lab.core.settings import Settings
from lab.guest.guest import Guest, Job, shell
from lab.profile import workload

# cpu-clock by name: pseries would pick an emulated counter that throttles.
DEFAULT_RECORD = '-e cpu-clock -F 199'
SYMBOLS = ('--symfs=symfs', '--kallsyms=kallsyms')
SAVE_KALLSYMS = shell('cat /proc/kallsyms >/out/kallsyms')


def perf_guest(settings: Settings, packages: list[str]) -> Guest:
    """A guest with perf, these packages, and the user's FILES.

    Debian's perf, unless there is none or PATCHED_PERF asks for the series'.
    """
    target, files = settings.target, workload.user_files(settings)
    patched = settings.flag('PATCHED_PERF') or not target.debian
    if target.debian or packages:
        root = debian.root(target, packages, perf=not patched)
    else:
        root = busybox.root(target)
    perf = perf_build.guest_files(settings) if patched else {}
    guest = Guest.configured(settings, kernel.build(settings), root,
                             {**files, **perf})
    return replace(guest, stoppable=True)


def record(settings: Settings, guest: Guest, command: str, into: Path) -> str:
    """Run "perf record -g" on a shell command; return what went wrong.

    Whatever the guest left in /out is in the directory either way.
    """
    options = settings.split('RECORD', DEFAULT_RECORD)
    jobs = [Job(['perf', 'record', '-g', '--no-bpf-event', '--no-buildid',
                 '-o', '/out/perf.data', *options, '--', 'sh', '-c', command],
                name='the command, or perf record,'), SAVE_KALLSYMS]
    console = guest.boot(jobs, into)
    trouble = guest.trouble(console, jobs)
    if not trouble:
        process.say(perf_build.without_noise(console.results[0].output))
    return trouble
