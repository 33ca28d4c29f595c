# SPDX-License-Identifier: GPL-2.0
"""The machines we build for: one file each in targets/.

What holds for a whole architecture is in targets/families/, by Kbuild's ARCH.
"""

import os
import shutil
import tomllib
from dataclasses import dataclass, field, replace
from typing import Any

from lab.core.cache import LAB
from lab.core.errors import LabError, one_of

DIRECTORY = LAB / 'targets'
DEFAULT = 'mipsel'


@dataclass(frozen=True)
class Abi:
    """One ABI for which a target's selftests are built."""
    name: str
    cflags: list[str] = field(default_factory=list)
    cross: str = ''             # compiler prefix, if not the target's
    packages: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)  # for their Makefile


@dataclass(frozen=True)
class ExpectedFailure:
    figure: float               # as measured; larger is worse
    why: str


@dataclass(frozen=True)
class Target:
    name: str
    arch: str                   # Kbuild's ARCH
    cross: str                  # Kbuild's CROSS_COMPILE
    image: str                  # what QEMU boots, in the build directory
    qemu: list[str]             # the emulator and its machine
    console: str
    abis: list[Abi]             # the first is the native one
    packages: list[str] = field(default_factory=list)   # for the compiler
    toolchain: str = ''         # module whose ensure() returns a bin directory
    bin: str = ''               # where the user's own compiler is
    fragments: list[str] = field(default_factory=list)  # files in configs/
    config: list[str] = field(default_factory=list)
    kernel: str = ''            # another target, whose build is the same
    stock_config: list[str] = field(default_factory=list)   # for STOCK=1
    qemu_package: str = ''
    # For cfi-check to judge: libraries of the toolchain, or vmlinux.
    check_cfi: list[str] = field(default_factory=list)
    cmdline: str = ''
    min_memory_mb: int = 0      # that the emulator accepts
    max_root_mb: int = 200      # memory holds the root twice while it boots
    # The way out for files: QEMU's device on chardev "out", and its node.
    channel: list[str] = field(default_factory=lambda: [
        '-device', 'virtio-serial-pci',
        '-device', 'virtserialport,chardev=out'])
    channel_node: str = '/dev/vport0p1'
    debian: str = ''            # Debian 12's name for it, if it has a port
    # Selftests to run once more, sampled from the PMU's interrupt.
    pmu_tests: list[str] = field(default_factory=list)
    # The variants that make it an SMP debug kernel, for "make stress".
    debug_variants: list[str] = field(default_factory=list)
    stress_skip: str = ''       # what the emulator cannot run there
    # The rows of "make compare" and "make bench" that "make test" runs.
    quick_compare: list[str] = field(default_factory=list)
    quick_bench: list[str] = field(default_factory=list)
    goarch: str = ''            # Go's name for it
    # The judges that know a runtime's stacks on it; "calls" replaces others.
    runtime_judges: list[str] = field(default_factory=list)
    cxx_judge: str = 'cfi'
    missing_packages: list[str] = field(default_factory=list)   # in its port
    extra_memory_mb: int = 0    # for a workload that limits the guest's
    # What a router's firmware is built with, besides -Os.
    firmware_cflags: list[str] = field(default_factory=list)
    checks_crashes: bool = False        # of such a firmware, in "make test"
    musl_cflags: list[str] = field(default_factory=list)
    ships_cfi: bool = True      # in Debian's C programs and static libc
    # By a compiler's CPU: the port whose flags and Perl configuration suit it.
    nearest_port: dict[str, str] = field(default_factory=dict)
    # One target for each word size.  The first stands for the whole family.
    typical: list[str] = field(default_factory=list)
    clang_config: list[str] = field(default_factory=list)
    clang_variables: list[str] = field(default_factory=list)    # for Kbuild
    boot_adapter: str = ''      # module whose adapt() rewrites QEMU's command
    socket_for_each_cpu: bool = False
    always_has_perf: bool = False       # PERF_EVENTS cannot be turned off
    offline_unwinding: bool = False     # the series mends --call-graph dwarf
    # The most that a kernel chain may cost: for 6 to 8 entries, or as a
    # multiple of what a stock kernel takes; METHODS=stock measures that anew.
    kernel_chain_goal: int = 0
    kernel_chain_factor: float = 0
    stock_kernel_chain: int = 0
    # Selftests, and the reason each gives; see checks/expectations.py.
    expected_skips: dict[str, str] = field(default_factory=dict)
    # By the name of a figure or selftest; see measure/limits.py.
    expected_failures: dict[str, ExpectedFailure] = field(default_factory=dict)


def names() -> list[str]:
    return sorted(path.stem for path in DIRECTORY.glob('*.toml'))


def families() -> list[str]:
    return sorted(path.stem for path in DIRECTORY.glob('families/*.toml'))


def _family(arch: str) -> dict[str, Any]:
    return tomllib.loads((DIRECTORY / 'families' / f'{arch}.toml').read_text())


def one_of_each_family() -> list[str]:
    return [_family(arch)['typical'][0] for arch in families()]


def one_of_each_word_size() -> list[str]:
    return [name for arch in families() for name in _family(arch)['typical']]


def load(name: str) -> Target:
    path = DIRECTORY / f'{one_of("TARGET", name, names())}.toml'
    try:
        fields = tomllib.loads(path.read_text())
        fields = _family(fields['arch']) | fields
        abis = [Abi(name=key, **value)
                for key, value in fields.pop('abi').items()]
        failures = {key: ExpectedFailure(**value) for key, value
                    in fields.pop('expected_failures', {}).items()}
        return Target(name=name, abis=abis, expected_failures=failures,
                      **fields)
    except (tomllib.TOMLDecodeError, TypeError, KeyError) as error:
        raise LabError(f'{path}: {error}') from error


def with_compiler(target: Target, prefix: str) -> Target:
    """The target as the user's own toolchain builds it."""
    compiler = shutil.which(os.path.expanduser(f'{prefix}gcc'))
    if not compiler:
        raise LabError(f'CROSS_COMPILE is "{prefix}", but there is no '
                       f'{prefix}gcc')
    directory, name = os.path.split(os.path.abspath(compiler))
    return replace(target, cross=name.removesuffix('gcc'), bin=directory,
                   packages=[], toolchain='')
