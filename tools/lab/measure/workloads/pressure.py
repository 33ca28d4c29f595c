# SPDX-License-Identifier: GPL-2.0
"""An interpreter on a machine that is short of memory.

It holds more than there is, and writes to a part of that between tasks.  So
the kernel swaps, and drops the text of all that is not running at the moment.
"""

# Only modules written in C: a guest has no compiled copies of the others.
import marshal
import mmap
import sys
import zlib

PAGES_A_ROUND = 256


def meminfo(name: str) -> int:
    with open('/proc/meminfo') as file:
        return int(file.read().partition(f'{name}:')[2].split()[0]) * 1024


def work(seed: int) -> int:
    rows = [{'id': n / 7, 'tag': f'x{n * seed:x}'} for n in range(40)]
    text = repr(sorted(marshal.loads(marshal.dumps(rows)), key=str))
    return len(zlib.compress(text.encode())) + len(eval(text))


def main() -> None:
    size = meminfo('MemAvailable') + (4 << 20)
    heap = mmap.mmap(-1, size, mmap.MAP_PRIVATE | mmap.MAP_POPULATE)
    at = 0
    for seed in range(int(sys.argv[1])):
        print(work(seed))
        for _ in range(PAGES_A_ROUND):
            heap[at] = seed % 256
            at = (at + mmap.PAGESIZE) % size


main()
