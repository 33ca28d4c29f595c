# SPDX-License-Identifier: GPL-2.0
"""Running other programs.  No command here goes through a shell."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Iterable, Mapping, Sequence, TypeVar

from lab.core.errors import LabError, from_first_error, tail

Command = Sequence[str | Path]
Item = TypeVar('Item')

# Everything else stays out: Kbuild would take ARCH, OUT or V for its own.
INHERITED = ('PATH', 'HOME', 'USER', 'TMPDIR', 'TERM', 'XDG_CONFIG_HOME',
             'http_proxy', 'https_proxy', 'no_proxy')
PROGRESS_SECONDS = 30


def say(text: str) -> None:
    """Report progress; standard output is kept for results."""
    print(text, file=sys.stderr, flush=True)


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    kept = {name: os.environ[name] for name in INHERITED if name in os.environ}
    return {**kept, 'LC_ALL': 'C.UTF-8', **(extra or {})}


def git_environment() -> dict[str, str]:
    """The variables through which a user tells git who they are."""
    return {name: value for name, value in os.environ.items()
            if name.startswith(('GIT_AUTHOR', 'GIT_COMMITTER', 'GIT_CONFIG'))}


def attempt(command: Command, *, cwd: Path | None = None, stdin: str = '',
            env: Mapping[str, str] | None = None,
            ) -> subprocess.CompletedProcess[str]:
    """Run a short command whose failure the caller will judge."""
    done = subprocess.run(command, cwd=cwd, env=environment(env),
                          input=encode(stdin), capture_output=True)
    return subprocess.CompletedProcess(
        command, done.returncode, decode(done.stdout), decode(done.stderr))


def output(command: Command, *, cwd: Path | None = None, stdin: str = '',
           env: Mapping[str, str] | None = None) -> str:
    """Run a short command that must succeed, and return what it printed."""
    done = attempt(command, cwd=cwd, stdin=stdin, env=env)
    if done.returncode:
        raise LabError(f'{Path(command[0]).name} failed with status '
                       f'{done.returncode}{tail(done.stderr or done.stdout)}')
    return done.stdout


def step(title: str, command: Command, log: Path, *, cwd: Path | None = None,
         env: Mapping[str, str] | None = None) -> str:
    """Run a long command with progress.  Returns the text left in its log."""
    say(title)
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open('wb') as file:
        child = subprocess.Popen(
            command, cwd=cwd, env=environment(env), stdin=subprocess.DEVNULL,
            stdout=file, stderr=subprocess.STDOUT, process_group=0)
    try:
        _wait_with_progress(child, log)
    finally:
        _stop_group(child)
    text = log.read_text(errors='replace')
    if child.returncode:
        raise LabError(f'{title} failed; the full output is in {log}'
                       f'{from_first_error(text, 40)}')
    return text


def _wait_with_progress(child: subprocess.Popen[bytes], log: Path) -> None:
    start = time.monotonic()
    while child.poll() is None:
        try:
            child.wait(PROGRESS_SECONDS)
        except subprocess.TimeoutExpired:
            last = log.read_text(errors='replace').strip().rpartition('\n')[2]
            say(f'  {time.monotonic() - start:4.0f} s  {last.strip()[:68]}')


def _stop_group(child: subprocess.Popen[bytes]) -> None:
    """SIGTERM first, so that make deletes the file it was writing."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        if child.poll() is None:
            os.killpg(child.pid, number)
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(5)


def cpus() -> int:
    return len(os.sched_getaffinity(0))


def jobs() -> str:
    return f'-j{cpus()}'


def each_at_once(work: Callable[[Item], None],
                 items: Iterable[Item]) -> list[str]:
    """As many at a time as there are CPUs; one's error stops no other."""
    def error_of(item: Item) -> str:
        try:
            work(item)
        except LabError as error:
            return str(error)
        return ''

    with ThreadPoolExecutor(cpus()) as pool:
        return list(filter(None, pool.map(error_of, items)))


def encode(text: str) -> bytes:
    return text.encode(errors='surrogateescape')


def decode(data: bytes) -> str:
    """Text that encodes back to the same bytes, whatever they were."""
    return data.decode(errors='surrogateescape')
