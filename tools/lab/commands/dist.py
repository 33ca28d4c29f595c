# SPDX-License-Identifier: GPL-2.0
"""Pack the project into out/perf-unwind.tar.gz."""

import io
import tarfile

from lab.core import cache, project
from lab.core.settings import Settings

NAME = 'perf-unwind'


def _owned_by_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = 'root'
    return member


def main(settings: Settings) -> None:
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode='w:gz') as archive:
        for path in project.files(untracked=False):
            archive.add(cache.CHECKOUT / path, f'{NAME}/{path}',
                        filter=_owned_by_root)
    tarball = settings.out / f'{NAME}.tar.gz'
    cache.update(tarball, data.getvalue())
    print(tarball)
