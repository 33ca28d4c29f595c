# SPDX-License-Identifier: GPL-2.0
"""The stack in the log when a program crashes, built as OpenWrt ships one."""

import functools
import re
from dataclasses import replace
from pathlib import Path
from typing import Iterator

from lab.build import kernel, musl
from lab.build.compiler import Compiler
from lab.checks.report_check import sstripped
from lab.checks.tally import Case, judge
from lab.core import process
from lab.core.settings import Settings
from lab.guest.guest import Guest, Job

SOURCE = Path(__file__).with_name('crash_workload.c')
FRAME = re.compile(r'stack\[\d+\]: #\d+ (?:(\S+)\+)?(0x[0-9a-f]+)$', re.M)
CALLERS = ' handle parse serve main libc_start_main_stage2 _start_c _?_start'
# A pattern for the functions that come before those.
CRASHES = {'fault': r'\w*strchrnul strchr', 'null': '0x0',
           'abort': r'(\w+ )*raise abort', 'overflow': '(recurse ?){100,}'}


def cases(settings: Settings) -> Iterator[Case]:
    target = settings.target
    native = Compiler.native_to(target)
    compiler = replace(native, cflags=(*native.cflags, *target.musl_cflags))
    program = compiler.single_file(SOURCE, [
        '-Os', *target.firmware_cflags, *musl.flags(compiler),
        f'-Wl,-dynamic-linker,{musl.LOADER}'])
    built = {'/root/daemon': program,
             musl.LOADER: musl.build(compiler) / 'lib/libc.so'}
    guest = Guest.configured(settings, kernel.build(settings), files={
        name: sstripped(path) for name, path in built.items()})
    # The register dumps must not break into the programs' lines.
    guest = replace(guest, cmdline='print-fatal-signals=1 loglevel=4')
    results = guest.run([Job(['./daemon', how]) for how in CRASHES])

    files = {Path(name).name: path for name, path in built.items()}
    addr2line = f'{compiler.cross}addr2line'
    for (how, top), result in zip(CRASHES.items(), results):
        frames = FRAME.findall(result.output)
        # A call that does not return may be the last thing in its function.
        names = ' '.join(
            _function(addr2line, files[name], int(address, 16) - 2 * bool(at))
            if name else address for at, (name, address) in enumerate(frames))
        good = re.fullmatch(top + CALLERS, names)
        yield judge(f'a stripped musl program logs its whole stack: {how}',
                    '' if good and 'cut short' not in result.output
                    else f'{names}\n{result.output}')


@functools.cache
def _function(addr2line: str, path: Path, address: int) -> str:
    """The one that has a frame, rather than any that is inlined in it."""
    return process.output([addr2line, '-fie', path,
                           hex(address)]).splitlines()[-2]
