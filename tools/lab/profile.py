# SPDX-License-Identifier: GPL-2.0
"""Recording a workload in a guest, and reporting on it from the host."""

from dataclasses import dataclass
from pathlib import Path

from . import debian, kernel, process, stacks, workload
from .errors import LabError, tail
from .guest import Guest, Job, shell
from .settings import Settings

# cpu-clock by name: pseries would pick an emulated counter that throttles.
DEFAULT_RECORD = '-e cpu-clock -F 199'
FLAMEGRAPH = '/usr/share/perl5/Devel/NYTProf/flamegraph.pl'
HOST_PACKAGES = ('linux-perf', 'libdevel-nytprof-perl')


def debian_guest(settings: Settings, packages: list[str]) -> Guest:
    """A guest with Debian's perf, these packages, and the user's FILES."""
    files = workload.user_files(settings)
    root = debian.root(settings.target, packages)
    return Guest.configured(settings, kernel.build(settings), root, files)


@dataclass(frozen=True)
class Recording:
    """A directory with perf.data, kallsyms, and the guest's files in symfs."""
    directory: Path

    def perf(self, *arguments: str) -> str:
        return process.output(
            ['perf', *arguments, '--force', '-i', 'perf.data',
             '--symfs=symfs', '--kallsyms=kallsyms'], cwd=self.directory)

    def report(self) -> str:
        text = self.perf('report', '--stdio', '--no-children', '--no-inline',
                         '-g', 'graph,0.5,callee')
        return ''.join(f'{line.rstrip()}\n' for line in text.splitlines())

    def samples(self) -> list[stacks.Sample]:
        return stacks.parse(self.perf(*stacks.SCRIPT_ARGUMENTS))


def record(settings: Settings, guest: Guest, command: str, into: Path) -> str:
    """Run "perf record -g" on a shell command; return what it printed."""
    options = settings.split('RECORD', DEFAULT_RECORD)
    result = guest.run(
        [Job(['perf', 'record', '-g', '--no-bpf-event', '--no-buildid',
              '-o', '/out/perf.data', *options, '--', 'sh', '-c', command]),
         shell('cat /proc/kallsyms >/out/kallsyms')], into, check=False)[0]
    if result.status:
        raise LabError(f'the command, or perf record, failed with status '
                       f'{result.status}{tail(result.output)}')
    guest.copy_root(into / 'symfs')
    # perf says so on any kernel without BPF; it is no fault.
    return result.output.replace("Couldn't synthesize bpf events.\n", '')


def flame_graph(samples: list[stacks.Sample], title: str) -> str:
    return process.output(['perl', FLAMEGRAPH, '--hash', '--title', title],
                          stdin=stacks.folded(samples))
