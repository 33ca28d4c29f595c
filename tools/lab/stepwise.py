# SPDX-License-Identifier: GPL-2.0
"""The tree builds after every patch, with no new W=1 or sparse warning."""

import dataclasses
from pathlib import Path
from typing import Iterator

from . import cache, kernel, overlay, patch, source, sparse
from .errors import LabError
from .settings import Settings
from .tally import Case, Outcome, judge

# Each architecture in each word size.
TARGETS = ('mipsel', 'mips64el', 'ppc32', 'ppc64le', 'x86_64', 'i386', 'csky')


def affects(each: patch.Patch, arch: str) -> bool:
    return any(path.startswith(f'arch/{arch}/') or not path.startswith(
        ('arch/', 'tools/', 'Documentation/', overlay.MAINTAINERS))
        for path in overlay.touched([each]))


def final_state(settings: Settings) -> Iterator[Case]:
    """The quick form: our own files, with the whole series applied."""
    built = kernel.build(settings.but(STOCK='0'))
    checker, ours = sparse.Checker(built), overlay.files()
    with source.patched_and_locked(built.linux):
        warnings = checker.warnings(ours, recheck=True)
        yield checker.canary()
    yield judge(f'W=1 and sparse on {built.target.name}', '\n'.join(
        line for line in warnings if sparse.essence(line)[0] in ours))


def cases(settings: Settings) -> Iterator[Case]:
    usual = kernel.locate(settings.but(STOCK='0'))
    base, target = usual.linux, usual.target
    patches = patch.load(base.version)
    files = overlay.touched(patches)
    tree = source.linked(base, cache.private() / f'{base.path.name}-stepwise')
    step = dataclasses.replace(usual, directory=tree / usual.directory.name)
    checker = sparse.Checker(step)

    def build(count: int) -> list[str]:
        source.sync(base, tree, patches[:count])
        step.configure()
        step.make(f'Building {target.name} with {count} patches', ['vmlinux'])
        return checker.warnings(files, recheck=not count)

    with cache.lock(tree):
        # An object from an earlier run would pass for one that is configured.
        for path in files:
            (step.directory / Path(path).with_suffix('.o')).unlink(
                missing_ok=True)
        known = {sparse.essence(line) for line in build(0)}
        yield checker.canary()
        for count, each in enumerate(patches, 1):
            if not affects(each, target.arch):
                continue
            name = f'{target.name} after {each.name}'
            try:
                # A new file may bring in a header whose warnings are old.
                new = [line for line in build(count)
                       if sparse.essence(line) not in known
                       and sparse.essence(line)[0] in files]
            except LabError as error:
                yield Case(name, Outcome.FAIL, str(error))
                continue
            known |= {sparse.essence(line) for line in new}
            yield judge(name, '\n'.join(new))
