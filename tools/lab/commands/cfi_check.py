# SPDX-License-Identifier: GPL-2.0
"""Judge the unwinder on every instruction of your ELF FILES, on the host.

ARGS='-l wrong' lists addresses, ARGS='-x 4f0' explains one, ARGS=-h has more.
"""

import subprocess

from lab.build import toolchain
from lab.core import process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.measure import oracle
from lab.profile import workload
from lab.series import linux


def main(settings: Settings) -> None:
    files = workload.user_files(settings).values()
    options = settings.split('ARGS')
    if not files and '-h' not in options:
        raise LabError('name the files: make cfi-check FILES=program')
    tool = oracle.host_tool(linux.choose(settings), 'cfi-check')
    # The disassembler comes with the compiler of TARGET.
    env = process.environment(toolchain.prepare(settings.target))
    statuses = [subprocess.call([tool, *options, '--', file], env=env)
                for file in [*map(str, files)] or ['']]
    if any(statuses):
        raise SystemExit(max(statuses))
