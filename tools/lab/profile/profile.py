# SPDX-License-Identifier: GPL-2.0
"""Recording a workload in a guest, and reporting on it from the host."""

from dataclasses import dataclass, replace
from pathlib import Path

from lab.build import busybox, debian, kernel, perf_build
from lab.core import cache, process
from lab.core.settings import Settings
from lab.guest.guest import Guest, Job, shell
from lab.profile import stacks, workload

# cpu-clock by name: pseries would pick an emulated counter that throttles.
DEFAULT_RECORD = '-e cpu-clock -F 199'
FLAMEGRAPH = '/usr/share/perl5/Devel/NYTProf/flamegraph.pl'
HOST_PACKAGES = ('linux-perf', 'libdevel-nytprof-perl')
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


@dataclass(frozen=True)
class Recording:
    """A directory with perf.data, kallsyms, and the guest's files in symfs."""
    directory: Path

    def perf(self, *arguments: str) -> str:
        return process.output(
            ['perf', *arguments, '--force', '-i', 'perf.data', *SYMBOLS],
            cwd=self.directory)

    def save_command(self) -> None:
        """Leave report.sh, which passes its arguments to perf report."""
        script = ('#!/bin/sh\ncd "$(dirname "$0")" &&\n'
                  f'exec perf report -i perf.data {" ".join(SYMBOLS)} "$@"\n')
        cache.update(self.directory / 'report.sh', script.encode(), True)

    def report(self) -> str:
        # Left to itself, perf sorts a tracepoint's samples by their text.
        text = self.perf('report', '--stdio', '--children', '--no-inline',
                         '--sort=comm,dso,sym',
                         '--percent-limit=0.5', '-g', 'graph,5,caller')
        return ''.join(f'{line.rstrip()}\n' for line in text.splitlines())

    def samples(self) -> list[stacks.Sample]:
        return stacks.parse(self.perf(*stacks.SCRIPT_ARGUMENTS))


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


def flame_graph(samples: list[stacks.Sample], title: str) -> str:
    return process.output(['perl', FLAMEGRAPH, '--hash', '--title', title],
                          stdin=stacks.folded(samples))
