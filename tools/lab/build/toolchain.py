# SPDX-License-Identifier: GPL-2.0
"""Compilers, and the ccache that every build shares."""

import importlib
import os
import re
import shutil

from lab.core import apt, cache
from lab.core.errors import LabError
from lab.core.target import Target

KBUILD_PACKAGES = ('make', 'gcc', 'libc6-dev', 'flex', 'bison', 'bc', 'ccache',
                   'libelf-dev', 'lz4', 'perl', 'rsync')


def prepare(target: Target) -> dict[str, str]:
    """Install a target's compiler; return the environment to run it in."""
    apt.install([*KBUILD_PACKAGES, *target.packages])
    env = ccache_environment()
    if target.toolchain:
        provider = importlib.import_module(f'lab.build.{target.toolchain}')
        env['PATH'] = f'{provider.ensure()}:{os.environ["PATH"]}'
    elif target.bin:
        env['PATH'] = f'{target.bin}:{os.environ["PATH"]}'
    return env


def prepare_clang(name: str) -> None:
    """Install the clang that CLANG names, if it is one of Debian's."""
    if not name or shutil.which(name):
        return
    if re.fullmatch(r'clang(-\d+)?', name):
        apt.install([name])
    if not shutil.which(name):
        raise LabError(f'CLANG is "{name}", and there is no such program')


def ccache_environment() -> dict[str, str]:
    """Settings under which equal code in different trees is built once."""
    return {
        'CCACHE_DIR': str(cache.root() / 'ccache'),
        'CCACHE_BASEDIR': str(cache.root()),
        'CCACHE_NOHASHDIR': '1',
        'CCACHE_MAXSIZE': '10G',
        # Making a hard link changes a header's ctime.
        'CCACHE_SLOPPINESS': 'include_file_ctime,include_file_mtime,locale',
    }
