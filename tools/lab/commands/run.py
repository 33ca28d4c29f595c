# SPDX-License-Identifier: GPL-2.0
"""Boot Debian, "perf record -g" a program (CMD), and show its call graph."""

from pathlib import Path

from lab.core import apt, cache, process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.guest.guest import Guest
from lab.profile import profile, results, stacks, workload

REPORT_LINES = 40


def main(settings: Settings) -> None:
    work, out = workload.choose(settings), settings.out
    results.prepare(out)
    # Counted time lets a sample fall on any instruction, on any host.
    settings = settings.with_default(ICOUNT='1')
    guest = profile.perf_guest(settings, work.packages)
    apt.install(profile.HOST_PACKAGES)
    with cache.scratch() as scratch:
        trouble = profile.record(settings, guest, work.command, scratch)
        if trouble and all(path.name == 'kallsyms'
                           for path in scratch.iterdir()):
            raise LabError(trouble)
        try:
            print(_report(guest, scratch))
        except LabError as error:
            trouble = f'{trouble}\nThere is no report: {error}'.lstrip()
        names = sorted(path.name for path in scratch.iterdir())
        results.publish(scratch, out, failed=bool(trouble))
    print(f'In {out}: {" ".join(names)}', flush=True)
    if trouble:
        raise LabError(trouble)


def _report(guest: Guest, directory: Path) -> str:
    """Write what is made from the recording; return the part to show."""
    guest.copy_root(directory / 'symfs')
    (directory / 'symfs' / results.STAMP).touch()
    recording = profile.Recording(directory)
    recording.save_command()
    samples = recording.samples()
    report = recording.report() if samples else ''
    (directory / 'report.txt').write_bytes(process.encode(report))
    if samples:
        (directory / 'flamegraph.svg').write_bytes(process.encode(
            profile.flame_graph(samples, str(guest.kernel))))
    top = [line for line in report.splitlines()
           if line and not line.startswith('#')][:REPORT_LINES]
    return '\n'.join([*top, '', str(stacks.summarize(samples))])
