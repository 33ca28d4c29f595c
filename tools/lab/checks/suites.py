# SPDX-License-Identifier: GPL-2.0
"""The groups of checks that the test commands are made of."""

from lab.checks import (board_page, bpftrace_check, cfi, checkpatch,
                        crash_check, disks_check, docs, exports, host_tests,
                        lint, measured, offline, other_configs, perf_check,
                        point_releases, report_check, run_check, selftest,
                        stepwise, stepwise_tools, stress, upstream_tests,
                        waits_check)
from lab.checks.tally import Tally
from lab.core import apt, target
from lab.core.settings import Settings
from lab.series import linux, patch


def lints(tally: Tally, settings: Settings) -> None:
    base = linux.choose(settings)
    apt.install(lint.PACKAGES)
    tally.run('scripts', lint.scripts)
    tally.run('layers', lint.layers)
    for version in patch.versions():
        tally.run(f'the series for {version}', lambda: lint.series(version))
    tally.run('alternatives', lint.alternatives_are_current)
    tally.run('sets', lambda: lint.sets_apply_alone(base))
    tally.run('exports', lambda: exports.cases(base))
    tally.run('new files', lint.new_files)
    tally.run('growth', lambda: lint.ends_in_the_checkout(base))
    tally.run('checkpatch', lambda: checkpatch.cases(base))
    tally.run('kernel-doc', lambda: lint.kernel_doc(base))


def host(tally: Tally, settings: Settings) -> None:
    tally.run('tools/lab', host_tests.lab)
    tally.run('host tests',
              lambda: host_tests.unwinder(linux.choose(settings)))


def selftests(tally: Tally, settings: Settings) -> None:
    tally.run(f'selftests on {settings.target.name}',
              lambda: selftest.cases(settings))


def machine(tally: Tally, settings: Settings) -> None:
    """All that is checked for one target."""
    selftests(tally, settings)
    if settings.target.name == target.DEFAULT:
        tally.run('make run', lambda: run_check.cases(settings))
        tally.run('waits', lambda: waits_check.cases(settings))
        tally.run('busy disks', lambda: disks_check.cases(settings))
    if settings.target.checks_crashes:
        tally.run(f'crashes on {settings.target.name}',
                  lambda: crash_check.cases(settings))
    if settings.target.name == target.DEFAULT and not settings.stock:
        tally.run('make report', lambda: report_check.cases(settings))
    if settings.target.quick_compare and not settings.stock:
        tally.run(f'accuracy on {settings.target.name}',
                  lambda: measured.accuracy(settings))
        tally.run(f'swap on {settings.target.name}',
                  lambda: selftest.cases(settings.but(
                      VARIANT='system', TESTS='stress', ARGS='swap.*')))
    if settings.target.quick_bench and not settings.stock:
        tally.run(f'cost on {settings.target.name}',
                  lambda: measured.cost(settings))
    if settings.target.check_cfi:
        tally.run(f'CFI on {settings.target.name}',
                  lambda: cfi.cases(settings))
    tally.run(f'warnings on {settings.target.name}',
              lambda: stepwise.final_state(settings))


def under_stress(tally: Tally, settings: Settings) -> None:
    tally.run(f'stress on {settings.target.name}',
              lambda: stress.cases(settings))


def configurations(tally: Tally, settings: Settings) -> None:
    """That the series does no harm to other options and users."""
    names = settings.words('TARGET')
    for each in settings.each_target(names or target.one_of_each_family()):
        tally.run(f'other options on {each.target.name}',
                  lambda: other_configs.cases(each))
        tally.run(f"Linux's own selftests on {each.target.name}",
                  lambda: upstream_tests.cases(each))
        tally.run(f"BPF's stack helpers on {each.target.name}",
                  lambda: selftest.cases(each.but(
                      VARIANT='bpf', TESTS='kernel_callchain', ARGS='bpf.*')))
        if each.target.debian in bpftrace_check.PORTS:
            tally.run(f'bpftrace on {each.target.name}',
                      lambda: bpftrace_check.cases(each))
    if not names:
        tally.run('arm64', lambda: other_configs.untouched(settings))


def perf(tally: Tally, settings: Settings) -> None:
    tally.run('perf on this machine', lambda: perf_check.on_host(settings))
    tally.run(f'perf on {settings.target.name}',
              lambda: perf_check.in_guest(settings))
    if settings.target.offline_unwinding:
        tally.run('off-line unwinding', lambda: offline.cases(settings))


def board(tally: Tally, settings: Settings) -> None:
    tally.run('"On your board"', lambda: board_page.cases(settings))


def series(tally: Tally, settings: Settings) -> None:
    """What maintainers expect of patches, beyond the lints."""
    chosen = settings.each_target(settings.words('TARGET')
                                  or target.one_of_each_word_size())
    tally.run('growth', lint.growth_is_current)
    for version in linux.in_debian():
        tally.run(f'every release of Linux {version}',
                  lambda: point_releases.cases(version))
    for version in linux.in_debian()[1:]:
        older = settings.but(LINUX='', LINUX_VERSION=version)
        tally.run(f'Linux {version}',
                  lambda: lint.backport(linux.choose(older)))
        tally.run(f'the tools of Linux {version}',
                  lambda: stepwise_tools.on_host(older))
    tally.run('Sphinx', lambda: docs.cases(linux.choose(settings)))
    for each in chosen:
        if each.target.name == stepwise.RFC_TARGET:
            tally.run('the RFC alone', lambda: stepwise.rfc_alone(each))
        tally.run(f'the set for {each.target.name}',
                  lambda: stepwise.own_set_alone(each))
        tally.run(f'the export for {each.target.name}',
                  lambda: stepwise.export_alone(each))
        tally.run(f'every patch on {each.target.name}',
                  lambda: stepwise.cases(each))
        tally.run(f'every patch to the selftests on {each.target.name}',
                  lambda: stepwise_tools.selftests(each))
    tally.run('every patch to the other tools',
              lambda: stepwise_tools.on_host(settings))
