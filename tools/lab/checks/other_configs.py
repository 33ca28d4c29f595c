# SPDX-License-Identifier: GPL-2.0
"""Kernels without the unwinder, or with little else, must still link."""

import dataclasses
import shutil
from typing import Iterator

from lab.build import kconfig, kernel
from lab.build.kernel import Kernel
from lab.checks.tally import Case, judge
from lab.core import cache, process
from lab.core.settings import Settings
from lab.series import source

# The least that compiles the generic files that the series changes.
ARM64 = {'MMU': 'y', 'PERF_EVENTS': 'y'}
# What an architecture's own fragments must keep in a tiny kernel.
PLATFORM = ('64BIT', 'CPU_', 'MIPS_MALTA', 'PPC64', 'PPC_BOOK3S', 'PPC_85xx',
            'PPC_PSERIES', 'PPC_QEMU', 'PPC_RADIX_MMU', 'ARCH_', 'AEABI')


def cases(settings: Settings) -> Iterator[Case]:
    built = kernel.build(settings.but(STOCK='0'))
    yield _option_off(built)
    options = {key: value for key, value in built.options.items()
               if key.startswith(PLATFORM)} | {'MMU': 'y'}
    yield _tiny(f'{built.target.name} with little but the unwinder', built,
                'tiny', options | {'PERF_EVENTS': 'y', 'UNWIND_CODE': 'y'})
    if not built.target.always_has_perf:
        yield _tiny(f'{built.target.name} without PERF_EVENTS', built,
                    'no-perf',
                    options | {'PERF_EVENTS': 'n', 'UNWIND_CODE': 'n'})


def untouched(settings: Settings) -> Iterator[Case]:
    usual = kernel.locate(settings.but(STOCK='0', VARIANT=''))
    arm64 = dataclasses.replace(
        usual.target, name='arm64', arch='arm64', cross='aarch64-linux-gnu-',
        packages=['gcc-aarch64-linux-gnu'], toolchain='', bin='')
    yield _tiny('arm64', dataclasses.replace(
        usual, target=arm64, directory=usual.source / 'build-arm64'),
        'tiny', ARM64)


def _beside(built: Kernel, suffix: str) -> Kernel:
    return dataclasses.replace(built, directory=built.directory.with_name(
        f'{built.directory.name}-{suffix}'))


def _option_off(built: Kernel) -> Case:
    """In a copy of the build, where Kbuild redoes only what that changes."""
    off, options = _beside(built, 'option-off'), {'UNWIND_CODE': 'n'}
    with source.patched_and_locked(built.linux, built.source):
        shutil.rmtree(off.directory, ignore_errors=True)
        with cache.lock(built.directory):
            process.output(['cp', '-a', built.directory, off.directory])
        return _link(f'{built.target.name} without UNWIND_CODE', off,
                     built.config, options)


def _tiny(name: str, built: Kernel, suffix: str,
          options: kconfig.Options) -> Case:
    tiny = _beside(built, suffix)
    with source.patched_and_locked(built.linux, built.source):
        tiny.directory.mkdir(exist_ok=True)
        tiny.make(f'Configuring {name}', ['tinyconfig'])
        return _link(name, tiny, tiny.config, options)


def _link(name: str, built: Kernel, config: kconfig.Options,
          options: kconfig.Options) -> Case:
    # Of two members of a choice, Kconfig takes the later.
    rest = {key: value for key, value in config.items() if key not in options}
    cache.update(built.directory / '.config',
                 kconfig.text(rest | options).encode())
    built.make(f'Setting the options of {name}', ['olddefconfig'])
    kconfig.verify(options, built.config)
    log = built.make(f'Building {name}', ['vmlinux'])
    ours = source.changes(built.source)
    return judge(name, '\n'.join(
        line for line in log.splitlines()
        if 'warning:' in line and line.split(':')[0].lstrip('./') in ours))
