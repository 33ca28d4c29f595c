# SPDX-License-Identifier: GPL-2.0
"""How well functions are found with no symbols and no .eh_frame.

    PYTHONPATH=tools python3 -m lab.tests.function_score UNSTRIPPED...

prints the share of code that is put in the function that its symbol names.
"""

import re
import sys
from pathlib import Path
from unittest import mock

from lab.checks.report_check import sstripped
from lab.core import cache, process
from lab.profile.binary import eh_frame
from lab.profile.binary.elf import EM_ARM, EM_MIPS, Elf
from lab.profile.binary.program import Program

FUNCTION = re.compile(r'^ *\d+: (\w+) +([1-9]\d*|0x\w+) I?FUNC (.*)', re.M)


def score(path):
    image = Elf(path)
    with cache.scratch() as scratch, \
            mock.patch.object(eh_frame, 'functions', return_value=[]):
        (scratch / 'file').write_bytes(sstripped(path))
        program, right, total = Program(Elf(scratch / 'file')), 0, 0
        functions = {
            (image.behind_descriptor(int(value, 16))
             | (image.machine == EM_MIPS and 'MIPS' in rest), int(size, 0))
            for value, size, rest in FUNCTION.findall(
                process.output(['readelf', '-sW', path]))
            if ' UND ' not in rest}
        for start, size in functions:
            # Arm's samples have no mode bit.
            first = program.plain(start) if image.machine == EM_ARM else start
            for address in range(first, first + size, 4):
                function = program.function_at(address)
                right += function.address == program.plain(start)
                total += 1
    return right / total


if __name__ == '__main__':
    for name in sys.argv[1:]:
        print(f'{score(Path(name)):7.2%} {name}')
