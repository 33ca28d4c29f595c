# SPDX-License-Identifier: GPL-2.0
"""The disks of VARIANT=system, in the order that system.c mounts them."""

import os
from pathlib import Path

from lab.core import apt, cache, process

# The files are sparse.
FREE_BYTES = 4 << 30
SWAP_BYTES = 512 << 20


def _image(root: Path) -> Path:
    def squash(into: Path) -> None:
        process.say('Compressing the root')
        process.output(['mksquashfs', root, into / 'root', '-comp', 'lz4',
                        '-all-root', '-no-xattrs', '-no-progress'])

    return cache.entry(cache.root() / 'images' / root.name, squash) / 'root'


def _empty(path: Path, size: int) -> Path:
    path.touch(0o600)
    os.truncate(path, size)
    return path


def attach(root: Path, writable: Path, scratch: Path) -> list[str]:
    """QEMU's options for a root, an ext4 that holds this tree, and swap."""
    apt.install(['squashfs-tools', 'e2fsprogs'])
    used = sum(path.lstat().st_size for path in writable.rglob('*'))
    data = _empty(scratch / 'data', FREE_BYTES + 2 * used)
    process.output(['/sbin/mkfs.ext4', '-q', '-b4096', '-E',
                    'lazy_journal_init', '-d', writable, data])
    swap = _empty(scratch / 'swap', SWAP_BYTES)
    process.output(['/sbin/mkswap', swap])
    return [word for drive in (f'{_image(root)},readonly=on', data, swap)
            for word in ('-drive',
                         f'file={drive},format=raw,if=virtio,cache=unsafe')]
