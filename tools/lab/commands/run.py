# SPDX-License-Identifier: GPL-2.0
"""Boot Debian, "perf record -g" a program (CMD), and show its call graph."""

import shutil
from pathlib import Path

from .. import apt, cache, process, profile, stacks, workload
from ..errors import LabError
from ..settings import Settings

REPORT_LINES = 40
# Marks a symfs directory as ours to replace.
STAMP = '.guest-root'


def main(settings: Settings) -> None:
    work, out = workload.choose(settings), settings.out
    if (out / 'symfs').exists() and not (out / 'symfs' / STAMP).exists():
        raise LabError(f'{out}/symfs is in the way; choose another OUT')
    out.mkdir(parents=True, exist_ok=True)
    # Counted time lets a sample fall on any instruction, on any host.
    settings = settings.with_default(ICOUNT='1')
    guest = profile.perf_guest(settings, work.packages)
    apt.install(profile.HOST_PACKAGES)
    with cache.scratch() as scratch:
        process.say(profile.record(settings, guest, work.command, scratch))
        (scratch / 'symfs' / STAMP).touch()
        recording = profile.Recording(scratch)
        recording.save_command()
        samples = recording.samples()
        report = recording.report() if samples else ''
        (scratch / 'report.txt').write_bytes(process.encode(report))
        if samples:
            (scratch / 'flamegraph.svg').write_bytes(process.encode(
                profile.flame_graph(samples, str(guest.kernel))))
        names = sorted(path.name for path in scratch.iterdir())
        _publish(scratch, out)
    print(*[line for line in report.splitlines()
            if line and not line.startswith('#')][:REPORT_LINES], sep='\n')
    print(f'\n{stacks.summarize(samples)}\nIn {out}: {" ".join(names)}')


def _publish(results: Path, out: Path) -> None:
    """Only a run that succeeded replaces the last one's results."""
    with cache.lock(cache.root() / 'results' / cache.digest(str(out))):
        shutil.rmtree(out / 'symfs', ignore_errors=True)
        (out / 'flamegraph.svg').unlink(missing_ok=True)
        for path in results.iterdir():
            if path.is_dir() and (out / path.name).is_dir():
                shutil.copytree(path, out / path.name, dirs_exist_ok=True)
            else:
                shutil.move(path, out / path.name)
