# SPDX-License-Identifier: GPL-2.0
"""A check that cannot fail proves nothing: plant faults in a copy."""

import difflib
import functools
import re
import tomllib
from pathlib import Path
from typing import Iterator

from lab.checks.tally import Case, judge
from lab.core import cache, process, project
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.series import linux, patch, source

PASSED_ON = ('CACHE', 'XDG_CACHE_HOME', 'LINUX', 'LINUX_VERSION', 'NO_INSTALL')
PATCH = 'planted-fault.patch'


def _copy_checkout(into: Path) -> None:
    files = project.files()
    for path in [path for path in into.rglob('*') if path.is_file()]:
        if path.relative_to(into) not in files:
            path.unlink()
    for path in files:
        cache.update(into / path, (cache.CHECKOUT / path).read_bytes(),
                     cache.is_executable(cache.CHECKOUT / path))


def _diff(tree: Path, path: str, old: str, new: str) -> str:
    text = (tree / path).read_text()
    if text.count(old) != 1:
        raise LabError(f'{path} no longer has the one line to break: {old}')
    return f'diff --git a/{path} b/{path}\n' + ''.join(difflib.unified_diff(
        text.splitlines(True), text.replace(old, new).splitlines(True),
        f'a/{path}', f'b/{path}'))


def _plant(base: linux.Linux, edits: list[list[str]], into: Path) -> None:
    """As one more patch, at the end of a copy's series."""
    _copy_checkout(into)
    tree = source.patched(base)
    planted = patch.Patch(PATCH, '', 'A planted fault', (),
                          ''.join(_diff(tree, *edit) for edit in edits))
    patches = into / patch.directory(base.version).relative_to(cache.CHECKOUT)
    (patches / PATCH).write_text(planted.text())
    with (patches / 'series').open('a') as series:
        series.write(f'{PATCH}\n')


def cases(settings: Settings) -> Iterator[Case]:
    env = {name: settings.get(name) for name in PASSED_ON
           if settings.get(name)}
    broken = cache.private() / 'broken'

    @functools.cache
    def make(command: str, fault: str) -> tuple[int, str]:
        process.say(f'Running make {command}, with {fault or "no fault"}')
        done = process.attempt(['make', '-s', *command.split()], env=env,
                               cwd=broken if fault else cache.CHECKOUT)
        return done.returncode, done.stdout + done.stderr

    faults = tomllib.loads(Path(__file__).with_suffix('.toml').read_text())
    with cache.lock(broken):
        for fault in faults['fault']:
            _plant(linux.choose(settings), fault['edits'], broken)
            for command, complaint in fault['checks']:
                status, said = make(command, '')
                yield judge(f'make {command} passes', said if status else '')
                status, said = make(command, fault['name'])
                found = re.search(f'{complaint}.*', said, re.M)
                yield judge(
                    f'it fails with {fault["name"]}: '
                    f'{found[0] if found else complaint}',
                    '' if status and found else said or 'it said nothing')
