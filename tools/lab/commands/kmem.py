# SPDX-License-Identifier: GPL-2.0
"""Record CMD's page and slab allocations in a guest; show who made them."""

import shlex
import shutil

from .. import cache, kmem, perf_build, process
from ..settings import Settings


def main(settings: Settings) -> None:
    # Apart, as the kallsyms of "make run" may be another kernel's.
    out = settings.out / 'kmem'
    out.mkdir(parents=True, exist_ok=True)
    guest = kmem.guest(settings, settings.words('PACKAGES'))
    jobs = kmem.jobs(settings.get('CMD', kmem.DEFAULT_COMMAND))
    with cache.scratch() as scratch:
        for result in guest.run(jobs, scratch):
            if result.output:
                process.say(perf_build.without_noise(result.output))
        for path in scratch.iterdir():
            shutil.move(path, out / path.name)
    print((out / kmem.TABLES).read_text())
    process.say(f'To read the recording here, with the perf that "make perf" '
                f'builds:\n  cd {shlex.quote(str(out))} && '
                f'perf {shlex.join(kmem.STAT_ON_HOST)}')
