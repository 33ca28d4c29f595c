# SPDX-License-Identifier: GPL-2.0
"""The tree builds after every patch, with no new W=1 or sparse warning."""

import dataclasses
from typing import Iterator, Sequence

from lab.build import kernel
from lab.checks import sparse
from lab.checks.tally import Case, judge
from lab.core import cache, process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.series import cover, overlay, patch, selection, source


def affects(each: patch.Patch, arch: str) -> bool:
    return any(path.startswith(f'arch/{arch}/') or not path.startswith(
        ('arch/', 'tools/', 'Documentation/', overlay.MAINTAINERS))
        for path in overlay.touched([each]))


def final_state(settings: Settings) -> Iterator[Case]:
    """The quick form: our own files, with the whole series applied."""
    built = kernel.build(settings.but(STOCK='0'))
    checker, ours = sparse.Checker(built), overlay.files()
    with source.patched_and_locked(built.linux, built.source):
        warnings = checker.warnings(ours, recheck=True)
        yield checker.canary()
    yield judge(f'W=1 and sparse on {built.target.name}', '\n'.join(
        line for line in warnings if sparse.essence(line)[0] in ours))


def _scratch_kernel(settings: Settings) -> kernel.Kernel:
    usual = kernel.locate(settings.but(STOCK='0'))
    tree = source.linked(usual.linux,
                         cache.private() / f'{usual.linux.path.name}-stepwise')
    return dataclasses.replace(usual, directory=tree / usual.directory.name)


def _link(step: kernel.Kernel, patches: Sequence[patch.Patch]) -> None:
    source.sync(step.linux, step.source, patches)
    step.configure()
    step.make(f'Building {step.target.name} with {len(patches)} patches',
              ['vmlinux'])


def _has_unwinder(name: str, step: kernel.Kernel,
                  patches: Sequence[patch.Patch]) -> Case:
    with cache.lock(step.source):
        _link(step, patches)
        has_unwinder = step.config.get('UNWIND_CODE') == 'y'
    return judge(f'{step.target.name} with only {name}',
                 '' if has_unwinder else 'it was built without the unwinder')


def own_set_alone(settings: Settings) -> Iterator[Case]:
    """An architecture's maintainer need not wait for any other's."""
    step = _scratch_kernel(settings)
    yield _has_unwinder('the sets that it needs', step, cover.taken_alone(
        step.linux.version, step.target.arch))


def export_alone(settings: Settings) -> Iterator[Case]:
    step = _scratch_kernel(settings)
    yield _has_unwinder('its export', step, selection.for_boards(
        step.linux, [step.target.arch]))


def cases(settings: Settings) -> Iterator[Case]:
    step = _scratch_kernel(settings)
    target, patches = step.target, patch.load(step.linux.version)
    files = overlay.touched(patches)
    checker = sparse.Checker(step)
    counts = [count for count, each in enumerate(patches, 1)
              if affects(each, target.arch)]

    def build(count: int) -> list[str]:
        _link(step, patches[:count])
        return checker.warnings(files, recheck=count in (0, counts[-1]))

    warnings, errors = {}, {}
    with cache.lock(step.source):
        # Backwards, because ccache is likely to have the finished kernel.
        for count in reversed(counts):
            try:
                warnings[count] = build(count)
            except LabError as error:
                errors[count] = str(error)
                process.say(f'The build with {count} patches failed')
        known = {sparse.essence(line) for line in build(0)}
        yield checker.canary()

    for count in counts:
        # A new file may bring in a header whose warnings are old.
        new = [line for line in warnings.get(count, [])
               if sparse.essence(line) not in known
               and sparse.essence(line)[0] in files]
        known |= {sparse.essence(line) for line in new}
        yield judge(f'{target.name} after {patches[count - 1].name}',
                    errors.get(count) or '\n'.join(new))
