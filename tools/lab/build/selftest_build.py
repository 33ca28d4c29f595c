# SPDX-License-Identifier: GPL-2.0
"""Cross-building the series' kselftests, once for each ABI of a target."""

import re
import shlex
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from lab.build import toolchain
from lab.build.kernel import Kernel
from lab.core import apt, cache, process
from lab.core.target import Abi, Target
from lab.series import source
from lab.series.linux import Linux

DIRECTORY = 'tools/testing/selftests/perf_events/sampling'
LIST_RULE = '''lab-list:
\t@echo $(notdir $(TEST_GEN_PROGS) $(TEST_CUSTOM_PROGS))
\t@echo $(notdir $(TEST_GEN_PROGS_EXTENDED) $(TEST_GEN_FILES))'''


@dataclass(frozen=True)
class Build:
    directory: str              # in the guest
    programs: list[str]
    files: dict[str, Path]      # all that the guest needs to run them


def headers(linux: Linux, arch: str) -> Path:
    """The kernel's exported headers, which the series does not change."""
    def export(into: Path) -> None:
        with cache.scratch() as scratch:
            process.step(f'Exporting headers for {arch}', [
                'make', process.jobs(), '-C', source.stock(linux),
                f'O={scratch}', f'ARCH={arch}', f'INSTALL_HDR_PATH={into}',
                'headers_install'], cache.private() / 'logs' / 'headers.log')

    path = cache.root() / 'headers' / f'{linux.path.name}-{arch}'
    return cache.entry(path, export) / 'include'


def make_command(linux: Linux, tree: Path, target: Target, abi: Abi,
                 out: Path) -> list[str]:
    apt.install(abi.packages)
    cross = abi.cross or target.cross
    out.mkdir(parents=True, exist_ok=True)
    return ['make', '-C', str(tree / DIRECTORY), '--no-print-directory',
            f'OUTPUT={out}', f'ARCH={target.arch}', f'CROSS_COMPILE={cross}',
            f'CC=ccache {cross}gcc', f'USERCFLAGS={shlex.join(abi.cflags)}',
            f'KHDR_INCLUDES=-isystem {headers(linux, target.arch)}',
            *abi.variables]


def build(linux: Linux, target: Target, abi: Abi, only: list[str]) -> Build:
    """Build our programs, or those that match a shell pattern."""
    env = toolchain.prepare(target)
    cross = abi.cross or target.cross
    compiler = [f'{cross}gcc', *abi.cflags]
    out = (cache.private() / 'selftests'
           / f'{linux.path.name}-{cross}{cache.digest(abi)}')
    tree = source.location(linux, target)
    with source.patched_and_locked(linux, tree):
        make = make_command(linux, tree, target, abi, out)
        listed = process.output([*make, '--eval', LIST_RULE, 'lab-list'],
                                env=env).split('\n')
        programs = [name for name in listed[0].split()
                    if any(fnmatchcase(name, pattern)
                           for pattern in only or ['*'])]
        made = [out / name for name in programs + listed[1].split()]
        if programs:
            process.step(f'Building selftests for {target.name} {abi.name}',
                         [*make, process.jobs(), *made], out / 'make.log',
                         env=env)
    directory = f'/selftests/{abi.name}'
    files = {f'{directory}/{path.name}': path for path in made if programs}
    return Build(directory, programs,
                 files | runtime(compiler, made, directory, env))


def modules(kernel: Kernel, builds: list[Build]) -> dict[str, Path]:
    """The test modules, beside each program that loads them."""
    users = [build for build in builds if 'kernel_callchain' in build.programs]
    if not users:
        return {}
    sources = cache.CHECKOUT / DIRECTORY / 'test_modules'
    made = kernel.modules('selftest', list(sources.iterdir()))
    return {f'{build.directory}/{sources.name}/{path.name}': path
            for build in users for path in made.glob('*.ko')}


def runtime(compiler: list[str], binaries: list[Path], directory: str,
            env: dict[str, str]) -> dict[str, Path]:
    """The loader, and the libraries for programs that search a directory."""
    def ask(name: str) -> Path:
        return Path(process.output([*compiler, f'-print-file-name={name}'],
                                   env=env).strip())

    def locate(name: str) -> Path:
        # The loaders of MIPS ABIs have one name; only the directory tells.
        if loader and name == Path(loader[1]).name:
            if (path := ask(f'..{loader[1]}')).is_absolute():
                return path
        return ask(name)

    text = process.attempt(['readelf', '-ldW', *binaries]).stdout
    loader = re.search(r'program interpreter: (\S+)\]', text)
    if not loader:
        return {}
    paths = {loader[1], *(f'{directory}/{name}' for name in re.findall(
        r'Shared library: \[(\S+)\]', text))}
    return {path: found for path in paths
            if (found := locate(Path(path).name)).is_absolute()}
