# SPDX-License-Identifier: GPL-2.0
"""Booting a kernel, running commands in it, and bringing files out.

    booted = Guest(kernel.build(settings), root=debian.root(target, ['bc']),
                   files={'/root/input': Path('input')})
    results = booted.run([shell('bc <input >/out/sum')], out=Path('results'))
"""

import importlib
import os
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Mapping, Sequence

from lab.build import toolchain
from lab.build.kernel import Kernel
from lab.core import cache, process
from lab.core.errors import LabError, tail
from lab.core.settings import Settings
from lab.core.target import Target
from lab.guest import disks, initramfs, qemu
from lab.guest.console import Console, Result, first_complaint

TRAILER = b'lab-end'
# Host seconds for a job to finish once asked, and for a transfer to move on.
GRACE = 120
# Guest path -> a host file or directory, or the content of an executable.
Files = Mapping[str, Path | bytes]


@dataclass(frozen=True)
class Job:
    argv: Sequence[str]
    cwd: str = '/root'
    name: str = ''              # for messages, in place of its first word


def shell(script: str) -> Job:
    """A job for a Debian root; the tiny root has no shell."""
    return Job(['/bin/sh', '-ec', script])


@dataclass(frozen=True)
class Guest:
    kernel: Kernel
    root: Path | None = None    # from debian.root(); else only our files
    files: Files = field(default_factory=dict)
    timeout: int = 600          # host seconds, for the boot and for each job
    icount: bool = False        # count instructions as time: 16 ns each
    cpus: int = 1
    memory_mb: int = 0          # if less than the target's
    cmdline: str = ''
    qemu_args: Sequence[str] = ()
    interactive: bool = False
    # A job that runs out of time is stopped, and /out still comes back.
    stoppable: bool = False
    name: str = ''              # for its log, where several run at once

    @classmethod
    def configured(cls, settings: Settings, kernel: Kernel,
                   root: Path | None = None,
                   files: Files | None = None) -> 'Guest':
        """A guest that obeys TIMEOUT, ICOUNT, CPUS and APPEND."""
        return cls(kernel, root, files or {},
                   timeout=settings.number('TIMEOUT', cls.timeout),
                   icount=settings.flag('ICOUNT'),
                   cpus=settings.number('CPUS', cls.cpus),
                   cmdline=settings.get('APPEND'))

    @property
    def log(self) -> Path:
        """Where the latest boot's console is kept."""
        kind = 'stock' if self.kernel.stock else 'patched'
        words = ['console', self.kernel.target.name, kind, *self.name.split()]
        return cache.private() / 'logs' / f'{"-".join(words)}.log'

    @property
    def disk_root(self) -> Path | None:
        """The root, if it is on a disk and not in memory."""
        return self.root if self.kernel.has_disks else None

    def run(self, jobs: Sequence[Job], out: Path | None = None, *,
            check: bool = True) -> list[Result]:
        """Boot; fail on a hang, a warning or, with check, a failed job."""
        console = self.boot(jobs, out)
        if trouble := self.trouble(console, jobs if check else []):
            raise LabError(trouble)
        return console.results

    def trouble(self, console: Console, jobs: Sequence[Job]) -> str:
        """What went wrong with the guest or with these jobs, if anything."""
        complaint = first_complaint(console.lines)
        if console.failure or complaint:
            return (f'{console.failure or "the kernel warned: " + complaint}; '
                    f'the console is in {self.log}'
                    + tail('\n'.join(console.lines), 40))
        for job, result in zip(jobs, console.results):
            if result.timed_out:
                how = f'was stopped after TIMEOUT={self.timeout} seconds'
            elif result.status:
                how = f'failed in the guest with {result.ending}'
            else:
                continue
            return f'{job.name or job.argv[0]} {how}{tail(result.output)}'
        return ''

    def boot(self, jobs: Sequence[Job], out: Path | None = None) -> Console:
        """Boot and leave the judging to the caller.  /out goes to out."""
        machine = qemu.machine(self.kernel.target)
        files = dict(self.files)
        for number, job in enumerate(jobs):
            files[f'/jobs/{number}'] = b''.join(
                os.fsencode(word) + b'\0' for word in (job.cwd, *job.argv))
        with cache.scratch() as scratch:
            storage = self._store(files, scratch)
            with cache.lock(self.kernel.directory):
                shutil.copy(self.kernel.image, scratch / 'kernel')
            process.say(f'Booting {self.kernel}'
                        + (f': {self.name}' if self.name else ''))
            command = machine + self._arguments(scratch) + storage
            if adapter := self.kernel.target.boot_adapter:
                command = importlib.import_module(
                    f'lab.guest.{adapter}').adapt(command, self.kernel.target)
            with qemu.start(command, self.log, self.interactive) as emulator:
                console = self._watch(emulator, scratch / 'channel')
                if console.has_files and out:
                    unpack(self._receive(scratch / 'channel'), out)
        return console

    def copy_root(self, into: Path) -> None:
        """The guest's files, as "perf report --symfs" wants them."""
        into.mkdir()
        if self.root:
            process.output(['cp', '-a', f'{self.root}/.', into])
        stage(self.files, into)

    def _store(self, files: Files, scratch: Path) -> list[str]:
        """Write the initramfs and any disks; return the disks' options."""
        target, ours = self.kernel.target, scratch / 'writable' / 'upper'
        stage(files, ours)
        for name in ('tmp', 'out', 'root'):
            (ours / name).mkdir(exist_ok=True)
            (ours / name).chmod(0o1777)
        if self.disk_root:
            initramfs.write(scratch / 'initrd', [_init(target)])
            return disks.attach(self.disk_root, ours.parent, scratch)
        initramfs.write(scratch / 'initrd', [
            *([self.root] if self.root else []), ours, _init(target)])
        require_room(target, scratch / 'initrd')
        return []

    def _arguments(self, scratch: Path) -> list[str]:
        target = self.kernel.target
        # With mem= alone, the initramfs may be loaded beyond the end.
        memory = ['-m', f'{max(self.memory_mb, target.min_memory_mb)}M']
        limit = f'mem={self.memory_mb}M ' if self.memory_mb else ''
        # ramfs, because tmpfs stops at half of a small machine's memory.
        cmdline = (f'console={target.console} loglevel=5 panic=-1 '
                   f'rootfstype=ramfs {limit}{target.cmdline} {self.cmdline} '
                   f'{"INTERACTIVE=1 " if self.interactive else ""}'
                   f'{"STOPPABLE=1 " if self.stoppable else ""}'
                   f'{"DISKS=1 " if self.disk_root else ""}'
                   f'-- {target.channel_node}')
        cpus = f'{self.cpus}' + (f',sockets={self.cpus}'
                                 if target.socket_for_each_cpu else '')
        return ['-kernel', f'{scratch}/kernel', '-initrd', f'{scratch}/initrd',
                '-append', cmdline, '-smp', cpus,
                '-chardev', 'stdio,id=console,signal=off'
                + (',mux=on' if self.interactive else ''),
                '-serial', 'chardev:console',
                '-chardev', f'file,id=out,path={scratch}/channel',
                *target.channel, *(qemu.ICOUNT if self.icount else []),
                *(memory if limit else []), *self.qemu_args]

    def _watch(self, emulator: qemu.Emulator, channel: Path) -> Console:
        console = Console()
        deadline = time.monotonic() + self.timeout
        received = requests = 0
        while not console.done and not console.failure:
            try:
                line = emulator.read_line(deadline)
            except TimeoutError:
                deadline = time.monotonic() + GRACE
                if channel.exists() and channel.stat().st_size > received:
                    received = channel.stat().st_size
                elif self.stoppable and console.running and requests < 2:
                    console.results[-1].timed_out = True
                    emulator.press_enter()
                    requests += 1
                else:
                    console.failure = (f'the guest hung, or needs more than '
                                       f'TIMEOUT={self.timeout} seconds')
                continue
            if line is None:
                console.failure = 'QEMU ended before the guest was done'
            elif console.feed(line):
                deadline = time.monotonic() + self.timeout
        return console

    def _receive(self, channel: Path) -> bytes:
        """The port may still be draining when the console says "done"."""
        deadline = time.monotonic() + self.timeout
        while not (data := channel.read_bytes()).endswith(TRAILER):
            if time.monotonic() > deadline:
                raise LabError('the files from the guest did not arrive')
            time.sleep(0.1)
        return data


def stage(files: Files, into: Path) -> None:
    """Lay files out as a tree; links inside a directory stay links."""
    into.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = into / name.lstrip('/')
        if isinstance(content, bytes):
            cache.update(path, content, executable=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            process.output(['cp', '-RHT', '--preserve=mode',
                            '--remove-destination', '--', content, path])
    # Whatever the umask, the guest's user "nobody" must get at its files.
    process.output(['find', into, '-type', 'd', '-exec', 'chmod', 'u+w,a+rx',
                    '{}', '+'])


def require_room(target: Target, initrd: Path) -> None:
    """A guest given too much hangs or panics without saying why."""
    size = initrd.stat().st_size >> 20
    if size > target.max_root_mb:
        raise LabError(f'the packages and files come to {size} MB, but a '
                       f'{target.name} guest has room for '
                       f'{target.max_root_mb} in memory; VARIANT=system puts '
                       'them on a disk')


def unpack(stream: bytes, out: Path) -> None:
    """Write out the files that init.c sent."""
    at = 0
    while at < len(stream) - len(TRAILER):
        start = stream.index(b'\0', at) + 1
        size, _, name = os.fsdecode(stream[at:start - 1]).partition(' /out/')
        if not size.isdecimal() or name.startswith('/') \
                or '..' in Path(name).parts:
            raise LabError('the files from the guest arrived damaged')
        at = start + int(size)
        cache.update(out / name, stream[start:at])


def _init(target: Target) -> Path:
    """A tree with only /init in it."""
    code = sorted((cache.LAB / 'guest').glob('*.c'))

    def build(into: Path) -> None:
        process.output([f'{target.cross}gcc', '-O2', '-Wall', '-static', '-s',
                        '-o', into / 'init', *code],
                       env=toolchain.prepare(target))

    name = target.cross + cache.digest([path.read_bytes() for path in code],
                                       target.toolchain)
    return cache.entry(cache.root() / 'init' / name, build)
