# SPDX-License-Identifier: GPL-2.0
"""The tree builds after every patch, with no new W=1 or sparse warning, and
the build takes in each C file of the patch."""

import dataclasses
from pathlib import Path
from typing import Iterator, Sequence

from lab.build import kernel
from lab.checks import measured, sparse
from lab.checks.tally import Case, judge
from lab.core import cache, process, target
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.measure import comparison
from lab.series import cover, linux, overlay, patch, selection, source

RFC, RFC_TARGET = 'rfc-mips32', 'mipsel'
# For the files that the usual test kernel leaves out.
EVERY_FILE = 'every-file'


def affects(each: patch.Patch, arch: str) -> bool:
    return any(path.startswith(f'arch/{arch}/') or not path.startswith(
        ('arch/', 'tools/', 'Documentation/', overlay.MAINTAINERS))
        for path in overlay.touched([each]))


def final_state(settings: Settings) -> Iterator[Case]:
    """The quick form: our own files, with the whole series applied."""
    built = kernel.build(settings.but(STOCK='0'))
    checker, ours = sparse.Checker(built), overlay.files()
    with source.patched_and_locked(built.linux, built.source):
        warnings = checker.warnings(checker.linked(ours), recheck=True)
        yield checker.canary()
    yield judge(f'W=1 and sparse on {built.target.name}', '\n'.join(
        line for line in warnings if sparse.essence(line)[0] in ours))


def _scratch_kernel(settings: Settings) -> kernel.Kernel:
    usual = kernel.locate(settings.but(STOCK='0'))
    tree = source.linked(usual.linux,
                         cache.private() / f'{usual.linux.path.name}-stepwise')
    return dataclasses.replace(usual, directory=tree / usual.directory.name)


def rfc_alone(settings: Settings) -> Iterator[Case]:
    """On Linux with no other patch, python3's chains meet the usual goals."""
    others = [each.name for each in linux.choose(settings).patches()
              if each.group != RFC]
    result = comparison.run(settings.but(
        SKIP=' '.join(others), PROGRAMS='python3', METHODS='patched', ABI=''))
    process.say(str(result.table()))
    return measured.cases('the RFC alone:', result.findings(), result.errors)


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


def to_compile(each: patch.Patch, arch: str) -> list[str]:
    """A patch's C files, and new headers, that are this architecture's to do.

    MIPS, as the first user, does those of the sets that are everyone's.  A
    generic header is for all that have none of their own.
    """
    family = selection.family_of(each.group) or target.load(RFC_TARGET).arch
    touched = overlay.touched([each])

    def is_own(path: str) -> bool:
        if path.startswith('include/asm-generic/'):
            return f'arch/{arch}/include/asm/{Path(path).name}' not in touched
        return path.startswith(f'arch/{arch}/') or (
            family == arch and not path.startswith(('arch/', 'tools/')))

    return [path for path in touched if is_own(path) and (
        path.endswith('.c')
        or (path.endswith('.h') and path in each.new_files))]


class Steps:
    """One target's kernel, taken to any point of a series."""

    def __init__(self, settings: Settings, patches: Sequence[patch.Patch],
                 ) -> None:
        self.kernel = _scratch_kernel(settings)
        self.checker = sparse.Checker(self.kernel)
        self._patches = patches
        self._files = overlay.touched(patches)
        # Kbuild repeats no warning for a file that it has compiled.
        self.needs_recheck = True
        arch = self.kernel.target.arch
        self._others = [
            each.but(VARIANT=EVERY_FILE) for each in settings.each_target(
                [settings.target.name, *target.one_of_each_word_size()])
            if each.target.arch == arch]

    def mark(self, count: int) -> Path:
        """Exists if a step with these very files has passed before."""
        source.sync(self.kernel.linux, self.kernel.source,
                    self._patches[:count])
        self.kernel.configure()
        return cache.root() / 'stepwise' / cache.digest(
            self.kernel.linux.path.name, self.kernel.inputs(),
            to_compile(self._patches[count - 1], self.kernel.target.arch),
            *(Path(name).read_bytes() for name in (__file__, sparse.__file__)))

    def build(self, count: int) -> tuple[list[str], list[str]]:
        """The warnings, and the last patch's files that nothing compiles."""
        _link(self.kernel, self._patches[:count])
        linked = self.checker.linked(self._files)
        warnings = self.checker.warnings(linked, recheck=self.needs_recheck)
        self.needs_recheck = False
        left = {*to_compile(self._patches[count - 1], self.kernel.target.arch)}
        left -= {*linked} | self.checker.included(linked)
        more, left = self._in_other_builds(left)
        return warnings + more, sorted(left)

    def _in_other_builds(self, left: set[str]) -> tuple[list[str], set[str]]:
        """The warnings in files that the usual kernel lacks, and the files
        that no other configuration reaches either."""
        warnings: list[str] = []
        for other in self._others:
            if not (sources := [path for path in left if path.endswith('.c')]):
                break
            checker = sparse.Checker(_scratch_kernel(other))
            if reached := checker.reached(sources):
                warnings += checker.warnings(reached, recheck=True)
                left = left - {*reached} - checker.included(reached)
        return warnings, left

    def stock_warnings(self) -> set[tuple[str, str]]:
        source.sync(self.kernel.linux, self.kernel.source, [])
        self.kernel.configure()
        kept = cache.root() / 'stepwise' / cache.digest(
            self.kernel.linux.path.name, self.kernel.inputs(), self._files,
            Path(__file__).read_bytes())
        if not kept.exists():
            files = self.checker.reached(
                [path for path in self._files if path.endswith('.c')])
            warnings = self.checker.warnings(files, recheck=True)
            more, _ = self._in_other_builds({
                path for each in self._patches
                for path in to_compile(each, self.kernel.target.arch)
                if (self.kernel.source / path).exists()} - {*files})
            cache.update(kept, '\n'.join(warnings + more).encode())
        return {*map(sparse.essence, kept.read_text().splitlines())}


def cases(settings: Settings) -> Iterator[Case]:
    name, arch = settings.target.name, settings.target.arch
    patches = patch.load(linux.choose(settings).version)
    files, stray = overlay.touched(patches), f'arch/{arch}/kernel/planted.c'
    steps = Steps(settings, [*patches, patch.Patch(
        'planted.patch', '', 'A file that no Makefile names', (stray,), '',
        drafts={stray: 'int planted;\n'})])

    def problems(count: int) -> list[str]:
        warnings, left = steps.build(count)
        # A new file may bring in a header whose warnings are old.
        return [*(line for line in warnings
                  if sparse.essence(line) not in known
                  and sparse.essence(line)[0] in files),
                *(f'no build takes in {path}' for path in left)]

    with cache.lock(steps.kernel.source):
        known = steps.stock_warnings()
        found = problems(len(patches) + 1)
        steps.needs_recheck = len(found) > 1
        yield judge(f'a file that is not compiled fails on {name}',
                    '' if found == [f'no build takes in {stray}']
                    else '\n'.join(found or ['it was taken as compiled']))
        yield steps.checker.canary()
        # Backwards, because ccache is likely to have the finished kernel.
        for count, each in reversed([*enumerate(patches, 1)]):
            if not affects(each, arch):
                continue
            try:
                mark = steps.mark(count)
                found = [] if mark.exists() else problems(count)
                if not found:
                    cache.update(mark, b'')
            except LabError as error:
                found = [str(error)]
            steps.needs_recheck |= bool(found)
            yield judge(f'{name} after {each.name}', '\n'.join(found))
