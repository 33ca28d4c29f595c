# SPDX-License-Identifier: GPL-2.0
"""Record CMD's page and slab allocations in a guest; show who made them."""

import shlex

from lab.build import perf_build
from lab.core import cache, process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.profile import kmem, results


def main(settings: Settings) -> None:
    # Apart, as the kallsyms of "make run" may be another kernel's.
    out = settings.out / 'kmem'
    results.prepare(out)
    guest = kmem.guest(settings, settings.words('PACKAGES'))
    jobs = kmem.jobs(settings.get('CMD', kmem.DEFAULT_COMMAND))
    with cache.scratch() as scratch:
        console = guest.boot(jobs, scratch)
        trouble = guest.trouble(console, jobs)
        if (scratch / kmem.DATA).exists():
            results.publish(scratch, out, failed=bool(trouble))
            process.say(f'The recording is in {out}')
    if trouble:
        raise LabError(trouble)
    for result in console.results:
        if result.output:
            process.say(perf_build.without_noise(result.output))
    print((out / kmem.TABLES).read_text())
    process.say(f'To read the recording here, with the perf that "make perf" '
                f'builds:\n  cd {shlex.quote(str(out))} && '
                f'perf {shlex.join(kmem.STAT_ON_HOST)}')
