# SPDX-License-Identifier: GPL-2.0
"""Tests of the series' perf: its own, and that host and guest read alike."""

import dataclasses
import difflib
import re
from pathlib import Path
from typing import Iterator

from lab.build import perf_build
from lab.build.compiler import Compiler
from lab.checks.tally import Case, Outcome, judge
from lab.core import cache, process
from lab.core.settings import Settings
from lab.guest.guest import Job
from lab.profile import kmem, profile, recording, stacks, summary

SUITES = ('Register tables', 'Words of a user stack dump', 'kmem samples',
          'Kallsyms end markers')
SHELL_TESTS = ('perf kmem tests', 'perf record --user-regs')
# What the shell tests need beyond the smallest Debian root.
PACKAGES = ['bash', 'findutils', 'util-linux']

WORKLOAD = '/root/workload'
CALL_PATH = ['touch', 'inner', 'outer', 'main']
# File name -> options of perf record.
RECORDINGS = {
    'chains.data': ('-e', 'page-faults', '-g'),
    'kernel.data': ('-e', 'kmem:mm_page_alloc', '-g'),
    'dwarf.data': ('-e', 'page-faults:u', '--call-graph', 'dwarf,1024'),
    'registers.data': ('-e', 'page-faults:u', '--user-regs'),
}
REPORT = ('report', '--stdio', '-q', '--sort', 'comm,dso,sym', '-g', 'folded')
FRAMES = ('script', '--no-inline', '-F', 'ip,sym')
# Name -> a recording, and the perf command that both sides run on it.
VIEWS = {
    'report-user': ('chains.data', REPORT),
    'report-kernel': ('kernel.data', REPORT),
    'script-dwarf': ('dwarf.data', FRAMES),
    'script-registers': ('registers.data', ('script', '-F', 'uregs')),
}


def on_host(settings: Settings) -> Iterator[Case]:
    done = process.attempt([perf_build.for_host(settings), 'test', *SUITES])
    yield from perf_test_cases('host', done.stderr, SUITES)


def in_guest(settings: Settings) -> Iterator[Case]:
    target, perf = settings.target, perf_build.for_host(settings)
    with cache.scratch() as scratch:
        guest = kmem.guest(settings, PACKAGES if target.debian else [])
        program = _workload(Compiler.native_to(target), scratch)
        guest = dataclasses.replace(guest,
                                    files={**guest.files, WORKLOAD: program})
        out = scratch / 'out'
        results = guest.run(_jobs(), out)
        guest.copy_root(out / 'symfs')

        yield from perf_test_cases('guest', results[-1].output,
                                   SUITES + SHELL_TESTS)
        yield compare(out / kmem.TABLES, [perf, *kmem.STAT_ON_HOST])
        for name, (data, command) in VIEWS.items():
            yield compare(out / name,
                          [perf, *command, '-i', data, *profile.SYMBOLS])
        yield _check_without_symbols(perf, out)
        yield check_dwarf((out / 'script-dwarf').read_text())
        yield _check_report(settings, out)
        trace = (out / 'trace').read_text()
        yield judge('perf trace finds a system call by its name',
                    '' if ' write(fd: 1' in trace else trace or 'no output')


def _check_report(settings: Settings, out: Path) -> Case:
    source = recording.Recording(out / 'chains.data', out / 'symfs',
                                 out / 'kallsyms')
    found = stacks.build(source, recording.read(settings, source))
    whole = [[function.name for function in stack.functions[:len(CALL_PATH)]]
             for stack in found.samples if stack.end.is_whole]
    return judge('make report names a whole stack of this machine',
                 '' if CALL_PATH in whole else summary.describe(found))


def _workload(compiler: Compiler, into: Path) -> Path:
    process.output([*compiler.command.split(), '-O2', '-g', '-static', '-o',
                    into / 'workload', cache.LAB / 'checks/perf_workload.c'],
                   env=compiler.env)
    return into / 'workload'


def _jobs() -> list[Job]:
    return [
        *kmem.jobs(kmem.DEFAULT_COMMAND),
        *(Job(['perf', 'record', '-N', '--no-bpf-event', '-c', '1', *options,
               '-o', f'/out/{data}', WORKLOAD])
          for data, options in RECORDINGS.items()),
        *(kmem.perf_to_file(name, *command, '-i', data)
          for name, (data, command) in VIEWS.items()),
        Job(['perf', 'trace', '-e', 'write', '-o', '/out/trace', 'echo']),
        # On a terminal it would colour and cut the lines that say what failed.
        Job(['/bin/sh', '-c', 'perf test -v "$@" 2>&1 | cat', 'sh', *SUITES,
             *SHELL_TESTS])]


def perf_test_cases(side: str, output: str, wanted: tuple[str, ...],
                    ) -> Iterator[Case]:
    outcomes = {'Ok': Outcome.PASS, 'Skip': Outcome.SKIP}
    for name, verdict in re.findall(
            r'^ *[\d.]+: (.*?) *: (Ok|Skip|FAILED)', output, re.M):
        outcome = outcomes.get(verdict, Outcome.FAIL)
        yield Case(f'{side}: {name}', outcome,
                   'by perf test' if outcome is Outcome.SKIP else output)
    for name in wanted:
        # A verdict, or nothing if its parts follow with theirs.
        if not re.search(rf'{re.escape(name)}.*: *(Ok|Skip|FAILED|$)', output,
                         re.M):
            yield Case(f'{side}: {name}', Outcome.FAIL, 'it has no verdict')


def compare(printed: Path, command: process.Command) -> Case:
    """What the guest printed against what a command prints beside it."""
    guest, host = (
        [' '.join(line.split()) for line in text.splitlines() if line.strip()]
        for text in (printed.read_text(),
                     process.output(command, cwd=printed.parent)))
    difference = difflib.unified_diff(guest, host, 'guest', 'host', n=1,
                                      lineterm='')
    return judge(f'host and guest agree: {printed.name}',
                 '\n'.join(difference) if guest else 'there is no output')


def _check_without_symbols(perf: Path, out: Path) -> Case:
    done = process.attempt([perf, *kmem.STAT], cwd=out)
    named = re.findall(r'^ \S+\+[0-9a-f]+ ', done.stdout, re.M)
    right = 'symbols are missing' in done.stderr and not named
    return judge("the host does not use its own kernel's symbols",
                 '' if right else f'{done.stderr}\nit named {named[:3]}')


def check_dwarf(script: str) -> Case:
    """Agreeing is not enough where both sides could stop at once."""
    stacks = [[line.split()[-1] for line in sample.splitlines() if line]
              for sample in script.split('\n\n')]
    found = {tuple(stack[:len(CALL_PATH)]) for stack in stacks
             if stack[:1] == CALL_PATH[:1]}
    return judge('a stack dump unwinds to main',
                 '' if found == {tuple(CALL_PATH)} else f'found {found}')
