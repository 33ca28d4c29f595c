# SPDX-License-Identifier: GPL-2.0
"""Recording a guest's page and slab allocations with the series' perf."""

from lab.core.settings import Settings
from lab.guest.guest import Guest, Job
from lab.profile.profile import SAVE_KALLSYMS, perf_guest

# Faults pages in, builds page tables and fills the page cache.
DEFAULT_COMMAND = 'gzip </bin/sh >/tmp/sh.gz && gzip -t /tmp/sh.gz'
DATA = 'kmem.data'
TABLES = 'kmem.txt'
# Arguments of perf, in the directory that holds the recording.
STAT = ('kmem', '-i', DATA, '--page', '--slab', '--caller', 'stat')
STAT_ON_HOST = ('kmem', '--kallsyms=kallsyms', *STAT[1:])


def guest(settings: Settings, packages: list[str]) -> Guest:
    return perf_guest(settings.but(PATCHED_PERF='1'), packages)


def perf_to_file(name: str, *arguments: str) -> Job:
    """Run perf in /out, and keep what it prints there."""
    return Job(['/bin/sh', '-c', 'perf "$@" >"$0"', name, *arguments], '/out')


def jobs(command: str) -> list[Job]:
    """Leave DATA, TABLES and kallsyms in /out."""
    return [Job(['perf', 'kmem', '--page', '--slab', 'record', '--no-buildid',
                 '--no-bpf-event', '--synth=no', '-m', '8M',
                 '-o', f'/out/{DATA}', '--', 'sh', '-c', command]),
            SAVE_KALLSYMS, perf_to_file(TABLES, *STAT)]
