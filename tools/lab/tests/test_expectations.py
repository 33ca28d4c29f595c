# SPDX-License-Identifier: GPL-2.0
"""Only the skips and failures that are listed get through."""

import unittest
from pathlib import Path

from lab.build import kconfig
from lab.build.kernel import Kernel
from lab.checks import expectations
from lab.checks.expectations import Expectations
from lab.checks.tally import Case, Outcome
from lab.core import target
from lab.core.settings import Settings
from lab.core.target import ExpectedFailure
from lab.guest.guest import Guest
from lab.series.linux import Linux

PASS, FAIL, SKIP = Outcome.PASS, Outcome.FAIL, Outcome.SKIP


def may_skip(test: str, reason: str, name: str = 'x86_64', variants: str = '',
             cpus: int = 1, release: str = '7.3.0') -> bool:
    machine = target.load(name)
    options = kconfig.required(
        machine, kconfig.variants(Settings({'VARIANT': variants})))
    kernel = Kernel(machine, Linux(Path(), release), False, options, Path())
    expected = expectations.for_guest(Guest(kernel, cpus=cpus))
    case, = expected.hold([Case(test, SKIP, reason)], True)
    return case.outcome is SKIP


class Skips(unittest.TestCase):
    def test_target_test_and_reason_must_match(self) -> None:
        test, reason = 'abiv2/p: vdso.user', 'the vDSO has no clock'
        self.assertTrue(may_skip(test, reason, 'csky'))
        self.assertFalse(may_skip(test, reason, 'mipsel'))
        self.assertFalse(may_skip('abiv2/p: thread.user', reason, 'csky'))
        self.assertFalse(may_skip(test, 'it needs root', 'csky'))

    def test_variant_with_the_feature_may_not_skip(self) -> None:
        for test, reason, variant in (
                ('p: bpf.stack', 'the kernel has no bpf()', 'bpf'),
                ('p: no_memory.no_caches', 'the kernel has no fault injection',
                 'smp-debug'),
                ('p: load.cpu_hotplug', 'there is one CPU', 'smp-debug')):
            self.assertTrue(may_skip(test, reason, cpus=2))
            self.assertFalse(may_skip(test, reason, variants=variant, cpus=2))

    def test_only_a_kernel_without_the_unwinder_may_say_so(self) -> None:
        skip = 'p: a', 'the kernel has no code unwinder'
        self.assertFalse(may_skip(*skip))
        self.assertTrue(may_skip(*skip, variants='no-unwind'))

    def test_only_an_older_kernel_is_too_old(self) -> None:
        skip = 'p: a_deferred', 'the kernel is too old to defer callchains'
        self.assertFalse(may_skip(*skip))
        self.assertTrue(may_skip(*skip, release='6.12.0'))


def held(*cases: Case, whole: bool = True) -> list[Outcome]:
    expected = Expectations(failures={'*: cold': ExpectedFailure(5, 'slow')})
    return [case.outcome for case in expected.hold(cases, whole)]


class Failures(unittest.TestCase):
    def test_it_may_not_get_worse(self) -> None:
        self.assertEqual(held(*(Case('p: cold', FAIL, '', figure)
                                for figure in (4, 5, 6))), [SKIP, SKIP, FAIL])

    def test_it_may_not_fail_in_another_way(self) -> None:
        self.assertEqual(held(Case('p: cold', FAIL), Case('q: cold', SKIP)),
                         [FAIL, FAIL])

    def test_it_must_be_removed_once_all_its_tests_pass(self) -> None:
        mended = Case('p: cold', PASS)
        self.assertEqual(held(mended), [PASS, FAIL])
        self.assertEqual(held(mended, whole=False), [PASS])
        self.assertEqual(held(mended, Case('q: cold', FAIL, '', 5)),
                         [PASS, SKIP])

    def test_other_tests_are_left_alone(self) -> None:
        self.assertEqual(held(Case('a', FAIL, '', 1), Case('b', PASS)),
                         [FAIL, PASS])
