# SPDX-License-Identifier: GPL-2.0
"""Writing the cpio archive that a guest boots from."""

from pathlib import Path
from typing import Sequence

from lab.core import apt, process


def write(path: Path, trees: Sequence[Path]) -> None:
    """An archive for each tree: the kernel unpacks one over the other."""
    apt.install(['cpio'])
    with path.open('wb') as file:
        for tree in trees:
            part = path.with_suffix('.part')
            process.output(
                ['cpio', '--create', '--null', '--format=newc', '--owner=0:0',
                 '--force-local', '-O', part], cwd=tree,
                stdin=''.join(f'{each.relative_to(tree)}\0'
                              for each in sorted(tree.rglob('*'))))
            file.write(part.read_bytes())
            part.unlink()
