# SPDX-License-Identifier: GPL-2.0
"""Writing the cpio archive that a guest boots from."""

import os
import stat
from pathlib import Path, PurePosixPath
from typing import BinaryIO, Mapping

# Guest path -> a host file or directory, or the content of an executable.
Files = Mapping[str, Path | bytes]


class Archive:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._written = {PurePosixPath('/')}

    def add(self, name: PurePosixPath, mode: int, data: bytes = b'') -> None:
        if name.parent not in self._written:
            self.add(name.parent, stat.S_IFDIR | 0o755)
        self._written.add(name)
        self._record(os.fsencode(name.relative_to('/')), mode, data)

    def add_tree(self, name: PurePosixPath, path: Path) -> None:
        """Add what is at a path; links below it stay links."""
        if not path.is_dir():
            self.add(name, path.stat().st_mode, path.read_bytes())
            return
        if name not in self._written:
            self.add(name, stat.S_IFDIR | 0o755)
        for child in sorted(path.iterdir()):
            if child.is_symlink():
                self.add(name / child.name, stat.S_IFLNK | 0o777,
                         os.fsencode(os.readlink(child)))
            elif child.is_dir() or child.is_file():
                self.add_tree(name / child.name, child)

    def finish(self) -> None:
        self._record(b'TRAILER!!!', 0, b'')

    def _record(self, name: bytes, mode: int, data: bytes) -> None:
        fields = (0, mode, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(name) + 1, 0)
        header = b'070701' + b'%08x' * len(fields) % fields + name + b'\0'
        for part in (header, data):
            self._file.write(part)
            self._file.write(bytes(-len(part) % 4))


def write(path: Path, root: Path | None, files: Files) -> None:
    with path.open('wb') as file:
        archive = Archive(file)
        if root:
            archive.add_tree(PurePosixPath('/'), root)
        for directory in ('/tmp', '/out', '/root'):
            archive.add(PurePosixPath(directory), stat.S_IFDIR | 0o1777)
        for name, content in files.items():
            if isinstance(content, bytes):
                archive.add(PurePosixPath('/', name), stat.S_IFREG | 0o755,
                            content)
            else:
                archive.add_tree(PurePosixPath('/', name), content)
        archive.finish()
