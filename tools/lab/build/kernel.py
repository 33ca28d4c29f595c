# SPDX-License-Identifier: GPL-2.0
"""Configuring and building a test kernel."""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from lab.build import kconfig, toolchain
from lab.core import cache, process
from lab.core.settings import Settings
from lab.core.target import Target
from lab.series import linux, source

REPRODUCIBLE = {
    'KBUILD_BUILD_TIMESTAMP': 'Thu Jan  1 00:00:00 UTC 1970',
    'KBUILD_BUILD_USER': 'lab',
    'KBUILD_BUILD_HOST': 'lab',
    'KBUILD_BUILD_VERSION': '1',
}


@dataclass(frozen=True)
class Kernel:
    target: Target
    linux: linux.Linux
    stock: bool
    options: kconfig.Options
    # Directly inside the source, where Kbuild uses relative paths: ccache
    # then sees the same command in every tree.
    directory: Path
    clang: str = ''
    has_disks: bool = False

    @property
    def source(self) -> Path:
        return self.directory.parent

    @property
    def image(self) -> Path:
        return self.directory / self.target.image

    @property
    def vmlinux(self) -> Path:
        return self.directory / 'vmlinux'

    @property
    def config(self) -> kconfig.Options:
        return kconfig.read(self.directory / '.config')

    def __str__(self) -> str:
        return (f'{"stock" if self.stock else "patched"} Linux '
                f'{self.linux.release} for {self.target.name}')

    def make(self, title: str, arguments: Sequence[str]) -> str:
        """Run Kbuild in this kernel's directory, and return its output."""
        cross = self.target.cross
        return process.step(
            title,
            ['make', process.jobs(), '-C', self.source,
             f'O={self.directory}', f'ARCH={self.target.arch}',
             f'CROSS_COMPILE={cross}', 'HOSTCC=ccache gcc',
             f'CC=ccache {self.clang or cross + "gcc"}',
             # The cheapest setting that leaves CFI and lines in vmlinux.
             'KCFLAGS=-g1', '--no-print-directory',
             *(self.target.clang_variables if self.clang else []), *arguments],
            self.directory / 'make.log',
            env=toolchain.prepare(self.target) | REPRODUCIBLE)

    def modules(self, name: str, sources: Sequence[Path]) -> Path:
        """Build out-of-tree modules, and return their directory."""
        into = self.directory.with_name(f'{self.directory.name}-{name}')
        with cache.lock(self.directory):
            for path in sources:
                cache.update(into / path.name, path.read_bytes())
            if not (self.directory / 'Module.symvers').exists():
                self.make('Preparing for modules', ['modules'])
            self.make(f'Building the {name} modules', [f'M={into}', 'modules'])
        return into

    def configure(self) -> None:
        """Start from allnoconfig, if the request or a Kconfig file changed."""
        request = kconfig.request(self.options, self.stock)
        key = cache.digest(request, kconfig.trimmed({}, {}), [
            text for path, text in source.changes(self.source).items()
            if 'Kconfig' in path])
        stamp = self.directory / '.configured'
        if stamp.exists() and stamp.read_text() == key:
            return
        stamp.unlink(missing_ok=True)
        cache.update(self.directory / 'request.config', request.encode())
        self.make(f'Configuring {self}', [
            f'KCONFIG_ALLCONFIG={self.directory}/request.config',
            'allnoconfig'])
        cache.update(self.directory / '.config',
                     kconfig.trimmed(self.config, self.options).encode())
        self.make('Trimming the configuration', ['olddefconfig'])
        kconfig.verify(self.options, self.config)
        stamp.write_text(key)

    def inputs(self) -> str:
        """Changes whenever Kbuild might have something to do."""
        compiler = process.output(
            [self.clang or f'{self.target.cross}gcc', '--version'],
            env=toolchain.prepare(self.target))
        config = self.config
        unread: tuple[str, ...] = ('arch/', 'Documentation/', 'MAINTAINERS',
                                   'tools/perf/', 'tools/testing/')
        if config.get('UNWIND_CODE') != 'y':
            unread += ('kernel/unwind/code/',)
        return cache.digest(compiler, config, [
            (path, text) for path, text in source.changes(self.source).items()
            if path.startswith(f'arch/{self.target.arch}/')
            or not path.startswith(unread)])


def locate(settings: Settings) -> Kernel:
    """The kernel that the settings describe, built or not."""
    target, variants = settings.target, kconfig.variants(settings)
    options = kconfig.required(target, variants)
    stock, clang = settings.stock, settings.get('CLANG')
    if stock:
        options |= kconfig.parse('\n'.join(target.stock_config))
    if clang:
        options |= kconfig.parse('\n'.join(target.clang_config))
    base = linux.choose(settings)
    name = '-'.join(['build', target.kernel or target.name,
                     *map(kconfig.label, variants)])
    if clang:
        name += f'-{cache.digest(clang)}'
    if stock:
        # Shared by checkouts, whose fragments may differ.
        tree = cache.root() / 'stock' / base.path.name
        name += f'-{cache.digest(kconfig.request(options))}'
    else:
        tree = source.location(base, target)
    return Kernel(target, base, stock, options, tree / name, clang,
                  kconfig.SYSTEM in variants)


def build(settings: Settings, goals: Sequence[str] = ()) -> Kernel:
    """Bring a kernel, or only some Kbuild goals, up to date."""
    kernel = locate(settings)
    toolchain.prepare_clang(kernel.clang)
    with contextlib.ExitStack() as locks:
        if kernel.stock:
            source.stock(kernel.linux)
        else:
            locks.enter_context(
                source.patched_and_locked(kernel.linux, kernel.source))
        locks.enter_context(cache.lock(kernel.directory))
        kernel.configure()
        log = (kernel.make(f'Building {kernel}', goals) if goals
               else _update_image(kernel))
    for line in log.splitlines():
        if 'warning:' in line.lower():
            process.say(line)
    return kernel


def _update_image(kernel: Kernel) -> str:
    # Kbuild needs many seconds to find that there is nothing to do.
    stamp, inputs = kernel.directory / '.built', kernel.inputs()
    exists = kernel.image.exists()
    if exists and stamp.exists() and stamp.read_text() == inputs:
        return ''
    stamp.unlink(missing_ok=True)
    # Two first builds at once would both miss in ccache.
    with contextlib.nullcontext() if exists else cache.lock(
            cache.root() / 'first-builds' / kernel.target.name):
        log = kernel.make(f'Building {kernel}', [kernel.image.name])
    stamp.write_text(inputs)
    return log
