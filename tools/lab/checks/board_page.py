# SPDX-License-Identifier: GPL-2.0
"""The manual's "On your board", followed with a guest for the board."""

import re
import shlex
import textwrap
from pathlib import Path
from typing import Iterator

from lab.build import firmware, kernel, toolchain
from lab.checks.report_check import MIN_SAMPLES, MIN_SHARE, sstripped
from lab.checks.tally import Case, judge
from lab.core import apt, cache, process, target
from lab.core.settings import Settings
from lab.guest.guest import Guest, Job
from lab.measure import scene
from lab.series import linux

PAGE = cache.CHECKOUT / 'Documentation/manual/board.rst'
BIN = f'/{firmware.DIRECTORY}/bin'
# The guest has no network, so its scp writes to what is brought back.
SCP = 'scp() { for f; do case $f in *:*) cp "${f#*:}" /out;; esac; done; }'
USERS = 'root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/var:/bin/false\n'


def commands(page: str, names: dict[str, str]) -> list[str]:
    """The page's blocks of commands, with these words replaced."""
    pattern = re.compile('|'.join(re.escape(name) for name in names))
    return [pattern.sub(lambda word: names[word[0]], textwrap.dedent(block))
            for block in re.findall(r'::\n\n((?:    .*\n)+)', page)]


def cases(settings: Settings) -> Iterator[Case]:
    settings = settings.but(TARGET=target.DEFAULT, ICOUNT='1')
    if not settings.get('LINUX'):
        settings = settings.with_default(LINUX_VERSION=linux.in_debian()[-1])
    apt.install(['quilt'])
    with cache.scratch() as home:
        summary = _follow(settings, home)
    found = re.search(r'^Whole stacks: ([\d,]+) of ([\d,]+)', summary, re.M)
    whole, total = (int(number.replace(',', ''))
                    for number in found.groups()) if found else (0, 0)
    process.say(found[0] if found else summary)
    yield judge('"On your board" ends in 99% whole stacks',
                '' if whole >= MIN_SHARE * total >= MIN_SAMPLES else summary)


def _follow(settings: Settings, home: Path) -> str:
    """Return the summary of the recording."""
    stock = kernel.locate(settings.but(STOCK='1'))
    tree, root, out = home / 'linux', home / 'root', home / 'out'
    export, push, build, perf, record, copy, report = commands(
        PAGE.read_text(), {
            'your command': 'sh /root/router.sh 60 >/dev/null',
            **{word: shlex.quote(str(path)) for word, path in (
                ('$HOME', home), ('path/to/linux', tree),
                ('path/to/root', root), ('out/board', home / 'board'))},
            **{f'={name}': f'={shlex.quote(str(out / name))}'
               for name in ('perf.data', 'kallsyms')}})

    def shell(title: str, script: str, cwd: Path) -> None:
        process.step(title, ['sh', '-exc', script], home / 'log', cwd=cwd,
                     env=toolchain.prepare(stock.target) | {
                         'CACHE': str(cache.root()),
                         'MAKEFLAGS': process.jobs()})

    process.output(['cp', '-a', stock.linux.path, tree])
    (tree / '.config').write_text(_without_perf(settings))
    shell('Exporting', export, cache.CHECKOUT)
    shell('Building the kernel and perf', push + build + perf, home)
    _strip_router(stock, root)
    guest = Guest.configured(
        settings, kernel.Kernel(stock.target, stock.linux, False, {}, tree),
        root, {'/root/router.sh': scene.WORKLOADS / 'router.sh',
               '/etc/passwd': USERS.encode(),
               '/opt/perf': tree / 'tools/perf/perf'})
    guest.run([Job([f'{BIN}/sh', '-ec',
                    f'export PATH=/opt:{BIN}\n{SCP}\n{record}{copy}'])], out)
    shell('Reporting', report, cache.CHECKOUT)
    return (home / 'board/summary.txt').read_text()


def _without_perf(settings: Settings) -> str:
    """A configuration that boots, and that needs the export's fragment."""
    config = kernel.build(settings.but(STOCK='1'), ['olddefconfig']).directory
    return re.sub(r'^(CONFIG_(PERF_EVENTS|FTRACE|[KU]PROBES|PROFILING))=y$',
                  r'# \1 is not set', (config / '.config').read_text(),
                  flags=re.M)


def _strip_router(stock: kernel.Kernel, into: Path) -> None:
    staging = firmware.tree(stock.linux, stock.target)
    process.output(['cp', '-a', staging, into])
    for path in into.rglob('*'):
        if path.is_file() and not path.is_symlink():
            cache.update(path, sstripped(path), executable=True)
