# SPDX-License-Identifier: GPL-2.0
"""Patches as a flat directory, for quilt, OpenWrt, Buildroot and Yocto."""

from pathlib import Path
from typing import Sequence

from lab.core import process
from lab.series import git, mail
from lab.series.linux import Linux
from lab.series.patch import Patch

# OpenWrt goes by name, and its own patches have lower numbers.
PREFIX = '990'
FRAGMENT = 'perf-unwind.cfg'
YOCTO_FEATURE = 'perf-unwind.scc'
# OpenWrt's build stops at a new option that its configuration does not answer.
OPTIONS = '''\
CONFIG_PERF_EVENTS=y
CONFIG_UNWIND_CODE=y
# CONFIG_UNWIND_CODE_STATS is not set
'''
# Yocto runs "git am", which needs an author.  The date is fixed, so that the
# same patches do not make a build system start again.
HEADER = f'''\
From {'0' * 40} Mon Sep 17 00:00:00 2001
From: {git.NO_NAME}
Date: Mon, 17 Sep 2001 00:00:00 +0000
MIME-Version: 1.0
Content-Type: text/plain; charset=UTF-8
'''
# Yocto refuses a patch without this; it means "not sent".
STATUS = 'Upstream-Status: Pending'


def write(linux: Linux, patches: Sequence[Patch], into: Path) -> int:
    """Returns how many patches the tree needs."""
    names = []
    with mail.commits(linux, patches, git.NOBODY) as made:
        for number, (each, commit) in enumerate(
                zip(made.patches, made.hashes), 1):
            names.append(f'{PREFIX}-{number:03}-{each.name}')
            (into / names[-1]).write_bytes(process.encode(
                f'{HEADER}Subject: [PATCH] {each.message}\n{STATUS}\n---\n'
                + made.repository.diff(f'{commit}^', commit)))
    (into / 'series').write_text(''.join(f'{name}\n' for name in names))
    (into / FRAGMENT).write_text(OPTIONS)
    (into / YOCTO_FEATURE).write_text(
        f'kconf non-hardware {FRAGMENT}\n'
        + ''.join(f'patch {name}\n' for name in names))
    return len(names)
