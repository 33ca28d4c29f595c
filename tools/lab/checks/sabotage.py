# SPDX-License-Identifier: GPL-2.0
"""A check that cannot fail proves nothing: give each a broken decoder."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator

from lab.checks.tally import Case, judge
from lab.core import cache, process, project, target
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.measure import programs

DECODER = Path('arch/mips/kernel/unwind_decode.c')
# With stores at the wrong address, a slot seems written before it is.
FAULT = (r'(unwind_insn_add\(insn, UNWIND_OP_STORE,[^;]*)\);', r'\1 + 4096);')
PASSED_ON = ('CACHE', 'XDG_CACHE_HOME', 'LINUX', 'NO_INSTALL')


def _broken_copy(into: Path) -> None:
    files = project.files()
    for path in [path for path in into.rglob('*') if path.is_file()]:
        if path.relative_to(into) not in files:
            path.unlink()
    for path in files:
        data = (cache.CHECKOUT / path).read_bytes()
        if path == DECODER:
            text, count = re.subn(*FAULT, data.decode())
            if not count:
                raise LabError(f'{DECODER} no longer has the line to break')
            data = text.encode()
        cache.update(into / path, data,
                     cache.is_executable(cache.CHECKOUT / path))


def cases(settings: Settings) -> Iterator[Case]:
    mipsel = target.load('mipsel')
    program = programs.Compiler(mipsel, mipsel.abis[0], []) \
        .from_debian_source('xz')
    # Each command, and what it must say when it fails for the right reason.
    checks = {
        'host checker': (['cfi-check', f'FILES={program}'],
                         r'^top frame( +\S+){3} +(?!0\.0)\S+%.*'),
        'live oracle': (['compare', 'METHODS=patched', 'PROGRAMS=perl'],
                        r'perl is over \S+ wrong'),
        'selftest': (['selftest', 'ABI=o32', 'TESTS=callchain_O2_static',
                      'ARGS=plain_calls.user'],
                     r'^FAIL mipsel o32/callchain.*'),
    }
    env = {name: settings.get(name) for name in PASSED_ON
           if settings.get(name)}
    broken = cache.private() / 'broken'
    with cache.lock(broken), ThreadPoolExecutor(2 * len(checks)) as pool:
        _broken_copy(broken)
        process.say('Running three checks on both decoders')
        runs = {(name, tree): pool.submit(
            process.attempt, ['make', '-s', *arguments], cwd=tree, env=env)
            for name, (arguments, _) in checks.items()
            for tree in (cache.CHECKOUT, broken)}
        for name, (_, complaint) in checks.items():
            sound, done = (runs[name, tree].result()
                           for tree in (cache.CHECKOUT, broken))
            yield judge(f'the {name} passes the real decoder',
                        sound.stdout + sound.stderr if sound.returncode
                        else '')
            said = done.stdout + done.stderr
            (broken.parent / 'logs' / f'broken {name}.log').write_text(said)
            caught = done.returncode and re.search(complaint, said, re.M)
            yield judge(f'the {name} fails the broken one',
                        '' if caught else said or 'it said nothing')
