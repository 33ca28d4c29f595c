# SPDX-License-Identifier: GPL-2.0
"""Judge sampled call chains against the compiler's CFI, stock beside patched.

PROGRAMS=xz,kernel  some of: python3 sqlite3 xz bash perl c++ kernel
METHODS=patched     some of: stock patched dwarf
SAMPLES=3000        for each row
ABI=n32, FLAGS='-Os -mips16'  build the programs in another way
DEBUG_FILES=1       give the dwarf column the debug files too
V=1                 list where chains go astray
"""

from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.measure import comparison


def main(settings: Settings) -> None:
    result = comparison.run(settings)
    if settings.flag('V'):
        print(result.faults())
    print(result.table())
    if misses := result.misses():
        raise LabError('the patched kernel misses its mark: '
                       + '; '.join(misses))
