# SPDX-License-Identifier: GPL-2.0
"""Sampling each workload under each kernel, and the table of the verdicts."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from lab.build import kernel, perf_build
from lab.core import cache, process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.guest.guest import Guest, Job
from lab.measure import oracle, programs
from lab.measure.oracle import Score
from lab.measure.programs import Compiler, Programs
from lab.series import linux

METHODS = ('stock', 'patched', 'dwarf')
# The recorder's options for each kind of kernel sample.
KERNEL_EVENTS: dict[str, list[str]] = {
    'kernel timer': [],
    'kernel slab': ['-t', 'kmem/kmem_cache_alloc', '-p', '3'],
    'kernel pages': ['-t', 'kmem/mm_page_alloc', '-p', '3'],
    'kernel switch': ['-t', 'sched/sched_switch', '-p', '1'],
}
SAMPLES = 3000
# In per cent.
MIN_EXACT = 99.0
MAX_WRONG = 0.1
MAX_NO_TRUTH = 2.0
FAULTS_SHOWN = 12


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0


def _cells(score: Score | None) -> str:
    if not score:
        return f'{"-":>36}'
    shares = [f'{_percent(count, score.judged):.2f}' if score.judged else '-'
              for count in (score.exact, score.cut, score.wrong)]
    shares.append(f'{_percent(score.no_truth, score.samples):.2f}')
    return ''.join(f'{cell:>7}' for cell in shares) + f'{score.bytes:8}'


@dataclass
class Comparison:
    title: str
    notes: list[str] = field(default_factory=list)
    # By method, then by row.
    scores: dict[str, dict[str, Score]] = field(default_factory=dict)

    def table(self) -> str:
        rows = dict.fromkeys(row for scores in self.scores.values()
                             for row in scores)
        heads = '  exact    cut  wrong  no CFI  bytes'
        lines = [[''] + [f'  {name}'.ljust(len(heads))
                         for name in self.scores],
                 [''] + [heads] * len(self.scores)]
        lines += [[row] + [_cells(scores.get(row))
                           for scores in self.scores.values()] for row in rows]
        return '\n'.join([self.title, *(
            f'{first:14}{" |".join(rest)}'.rstrip() for first, *rest in lines),
            *self.notes])

    def faults(self) -> str:
        return ''.join(
            f'{row}: {count:4} {fault}\n'
            for row, score in self.scores.get('patched', {}).items()
            for kind in ('wrong', 'cut', 'no-truth')
            for fault, count in [entry for entry in score.faults.most_common()
                                 if entry[0].startswith(kind)][:FAULTS_SHOWN])

    def misses(self) -> list[str]:
        found = []
        for row, score in self.scores.get('patched', {}).items():
            if _percent(score.wrong, score.judged) > MAX_WRONG:
                found.append(f'{row} is over {MAX_WRONG}% wrong')
            if _percent(score.exact, score.judged) < MIN_EXACT:
                found.append(f'{row} is under {MIN_EXACT}% exact')
            if _percent(score.no_truth, score.samples) > MAX_NO_TRUTH:
                found.append(f'{row} is over {MAX_NO_TRUTH}% without CFI')
        return found


def _stage(compiler: Compiler, user: Programs,
           out: Path) -> dict[str, Path | bytes]:
    """The guest gets stripped programs; the judge finds the others in out."""
    files = programs.inputs()
    for path, built in user.built.items():
        whole, stripped = out / 'built' / path[1:], out / 'stripped' / path[1:]
        for copy in (whole, stripped):
            cache.update(copy, built.read_bytes(), executable=True)
        process.output([f'{compiler.triple}-strip', stripped],
                       env=compiler.environment)
        files[path] = stripped
    files['/opt/record'] = compiler.single_file(oracle.LIVE / 'record.c',
                                                ['-static'])
    files['/opt/syscalls'] = compiler.single_file(
        programs.WORKLOADS / 'syscalls.c', ['-static'])
    return files


def _sample(settings: Settings, user: Programs, with_kernel: bool,
            files: dict[str, Path | bytes], out: Path) -> dict[str, Score]:
    """Boot one kernel, record every row, and judge the chains."""
    built = kernel.build(settings)
    commands = dict(user.commands)
    options = {row: _roots(user, out.parent) for row in commands}
    if with_kernel:
        files = {**files, '/opt/tap.ko': oracle.stack_tap(built)}
        vmlinux = oracle.keep_vmlinux(built, out)
        for row, event in KERNEL_EVENTS.items():
            commands[row] = ['-k/opt/tap.ko', *event, '/opt/syscalls']
            options[row] = [f'-k{vmlinux}']
    samples = settings.number('SAMPLES', SAMPLES)
    Guest.configured(settings, built, user.root, files).run(
        [Job(['/opt/record', f'-o/out/{row}', f'-n{samples}', *command])
         for row, command in commands.items()], out)
    tool = oracle.host_tool(built.linux, 'live-judge')
    return {row: oracle.judge(tool, out / row, options[row])
            for row in commands}


def _is_big_endian(elf: Path | bytes) -> bool:
    return (elf if isinstance(elf, bytes) else elf.read_bytes())[5] == 2


def _roots(user: Programs, out: Path) -> list[str]:
    return [f'-r{root}' for root in
            (out / 'built', user.root, *user.debug_roots) if root]


def _dwarf(settings: Settings, user: Programs, out: Path) -> dict[str, Score]:
    """The patched kernel's samples, unwound by perf."""
    perf = perf_build.for_host(settings)
    tool = oracle.host_tool(linux.choose(settings), 'live-judge')
    trees = [user.root, out / 'stripped']
    if settings.flag('DEBUG_FILES'):
        trees += [out / 'built', *user.debug_roots]
    return {row: oracle.judge_dwarf(
        tool, out / 'patched' / row, _roots(user, out), perf,
        [tree for tree in trees if tree and tree.exists()])
        for row in user.commands}


def run(settings: Settings) -> Comparison:
    target, abi = settings.target, settings.abis[0]
    methods = settings.some_of('METHODS', list(METHODS))
    if 'dwarf' in methods and 'patched' not in methods:
        raise LabError('METHODS: dwarf unwinds the samples of "patched"')
    names = settings.some_of('PROGRAMS', [*programs.ARGUMENTS, 'kernel'])
    flags = settings.get('FLAGS').split()
    result = Comparison(' '.join([target.name, abi.name, *flags]) + ': per '
                        f'cent of {settings.number("SAMPLES", SAMPLES)} '
                        'samples a row')
    # Each instruction takes equal time, and a busy host changes nothing.
    settings = settings.but(ICOUNT=settings.get('ICOUNT', '1'))

    user = programs.prepare(target, abi, flags,
                            [name for name in names if name != 'kernel'])
    if user.built:
        result.notes.append('Built with CFI and run stripped: ' + ' '.join(
            Path(path).name for path in user.built))
    result.notes += [f'Skipped {name}: {why}'
                     for name, why in user.skipped.items()]

    variant = [abi.name, cache.digest(flags)] \
        if flags or abi != target.abis[0] else []
    out = cache.private() / 'compare' / '-'.join([target.name, *variant])
    with cache.lock(out):
        shutil.rmtree(out, ignore_errors=True)
        files = _stage(Compiler(target, abi, flags), user, out)
        for method in methods:
            if method != 'dwarf':
                result.scores[method] = _sample(
                    settings.but(STOCK=str(int(method == 'stock'))), user,
                    'kernel' in names, files, out / method)
            elif _is_big_endian(files['/opt/record']):
                result.notes.append('Skipped dwarf: the target is big-endian')
            else:
                result.scores[method] = _dwarf(settings, user, out)
    result.notes.append(f'The recordings are in {out}')
    return result
