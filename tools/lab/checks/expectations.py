# SPDX-License-Identifier: GPL-2.0
"""Which tests may be skipped or fail; any other that does is a failure.

Both tables have shell patterns for the names of tests:

    [expected_skips]
    "*: vdso.user" = "the vDSO has no clock"

    [expected_failures]
    "*: deep.cold" = { figure = 17, why = "a cold walk runs out of budget" }

A skip must give that very reason.  A failure must print "# figure: N", with
no more than the listed figure.  Its entry must go once all its tests pass.
"""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Iterable, Iterator, Mapping, Sequence

from lab.build import kconfig
from lab.checks.tally import Case, Outcome
from lab.core.target import ExpectedFailure
from lab.guest.guest import Guest
from lab.measure import limits
from lab.series import patch

# What the selftests say when a kernel was not meant to have an option.
WITHOUT_OPTION = {
    'BPF_SYSCALL': ('*: bpf.*', 'the kernel has no bpf()'),
    'EPROBE_EVENTS': ('*: residue.probe', 'the kernel has no event probes'),
    'FAULT_INJECTION': ('*: no_memory.*', 'the kernel has no fault injection'),
    'FUNCTION_TRACER': ('*: chain.under_graph_tracer',
                        'there is no function graph tracer'),
    'HOTPLUG_CPU': ('*: load.cpu_hotplug',
                    'the kernel cannot take CPU 1 offline'),
    'SWAP': ('*: swap.*', 'there is no swap'),
    'UNWIND_CODE': ('*', 'the kernel has no code unwinder'),
}


@dataclass(frozen=True)
class Expectations:
    skips: Sequence[tuple[str, str]] = ()
    failures: Mapping[str, ExpectedFailure] = field(default_factory=dict)

    def hold(self, cases: Iterable[Case], whole: bool) -> Iterator[Case]:
        """An expected failure counts as skipped.

        Only a whole run of the usual kind shows that an entry is mended.
        """
        passed, failed = set(), set()
        for case in cases:
            pattern = next((each for each in self.failures
                            if fnmatchcase(case.name, each)), None)
            if case.outcome is Outcome.SKIP:
                case = self._judge_skip(case)
            elif pattern and case.outcome is Outcome.PASS:
                passed.add(pattern)
            elif pattern:
                failed.add(pattern)
                case = self._judge_failure(case, pattern)
            yield case
        for pattern in sorted(passed - failed) if whole else []:
            yield Case(pattern, Outcome.FAIL,
                       'it passes; take it out of expected_failures')

    def _judge_skip(self, case: Case) -> Case:
        if any(fnmatchcase(case.name, pattern) and case.detail == reason
               for pattern, reason in self.skips):
            return case
        return Case(case.name, Outcome.FAIL,
                    f'a skip that is not in expected_skips: {case.detail}')

    def _judge_failure(self, case: Case, pattern: str) -> Case:
        # Without a figure, it failed in another way than the listed one.
        if not case.figure:
            return case
        finding = limits.hold(limits.Figure(pattern, case.figure, 0),
                              self.failures)
        if finding.verdict.fails:
            return Case(case.name, Outcome.FAIL, f'{case.detail}\n{finding}')
        return Case(case.name, Outcome.SKIP,
                    f'expected failure, figure {limits.number(case.figure)}: '
                    f'{self.failures[pattern].why}')


def for_guest(guest: Guest) -> Expectations:
    """The target's, and the skips that follow from how it was set up."""
    kernel = guest.kernel
    # An option that Kconfig dropped unasked excuses nothing.
    asked = kconfig.parse(kconfig.request(kernel.options, kernel.stock))
    skips = [*kernel.target.expected_skips.items(), ('*', 'left out with -x')]
    skips += [skip for option, skip in WITHOUT_OPTION.items()
              if asked.get(option) != 'y']
    if guest.cpus == 1 or asked.get('SMP') != 'y':
        skips += [(f'*: {name}', 'there is one CPU')
                  for name in ('load.cpu_hotplug', 'first.moved')]
    if asked.get('UNWINDER_FRAME_POINTER') == 'y':
        skips.append(('*: chain.from_k*probe',
                      "this kernel's unwinder is not exact in top frames"))
    if kernel.linux.version != patch.NEWEST:
        skips.append(('*deferred*',
                      'the kernel is too old to defer callchains'))
    if kernel.stock:
        return Expectations([*skips, WITHOUT_OPTION['UNWIND_CODE']])
    return Expectations(skips, kernel.target.expected_failures)
