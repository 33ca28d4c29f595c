# SPDX-License-Identifier: GPL-2.0
"""A recording and the files that explain it; getting its samples."""

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from lab.build import perf_build
from lab.core import apt, cache, process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.profile import perf_data, script, text

# Of struct perf_event_attr in Debian 12's perf, which refuses a larger one.
DEBIAN_ATTRIBUTES_SIZE = 128


@dataclass(frozen=True)
class Recording:
    data: Path                  # a perf.data, or the text of perf script
    symfs: Path | None = None
    kallsyms: Path | None = None
    vmlinux: Path | None = None

    @classmethod
    def left_by_run(cls, directory: Path) -> 'Recording':
        symfs, kallsyms = directory / 'symfs', directory / 'kallsyms'
        return cls(directory / 'perf.data', symfs if symfs.is_dir() else None,
                   kallsyms if kallsyms.is_file() else None)

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.data, self.symfs, self.kallsyms,
                                  self.vmlinux) if path]


@dataclass(frozen=True)
class Contents:
    script: script.Script
    build_ids: dict[str, str] = field(default_factory=dict)    # by path
    # If not, its names are from the machine that recorded.
    is_named_here: bool = False
    perf: str = ''              # a program that can open it as it is


def read(settings: Settings, recording: Recording) -> Contents:
    path = recording.data
    with _header_file(path).open('rb') as file:
        start = file.read(8)
    if perf_data.is_one(start):
        return _read_perf_data(settings, recording, path)
    data = text.unpacked(path)
    if not perf_data.is_one(data[:8]):
        return _read_text(path, data)
    with cache.scratch() as scratch:
        (scratch / 'perf.data').write_bytes(data)
        found = _read_perf_data(settings, recording, scratch / 'perf.data')
    return Contents(found.script, found.build_ids, is_named_here=True)


def report_script(recording: Recording, perf: str, out: Path) -> str:
    """A shell script for out, which passes its arguments to perf report."""
    options = {'input': recording.data, 'symfs': recording.symfs,
               'kallsyms': recording.kallsyms, 'vmlinux': recording.vmlinux}
    words = [f'--{name}=' + str(
        path.relative_to(out) if path.is_relative_to(out) else path)
        for name, path in options.items() if path]
    return ('#!/bin/sh\ncd "$(dirname "$0")" &&\n'
            f'exec {shlex.join([perf, "report", *words])} "$@"\n')


def _header_file(path: Path) -> Path:
    """With --threads, perf record makes a directory."""
    return path / 'data' if path.is_dir() else path


def _read_text(path: Path, data: bytes) -> Contents:
    if not data:
        raise LabError(f'{path} is empty')
    found = script.parse(text.decoded(data))
    if not any(sample.frames for sample in found.samples):
        raise LabError(f'{path} is neither a perf.data nor "perf script" '
                       'text with addresses in it')
    return Contents(found)


def _read_perf_data(settings: Settings, recording: Recording,
                    path: Path) -> Contents:
    attributes_size = perf_data.check(_header_file(path), recording.data)
    apt.install(['linux-perf'])
    perf, source = 'perf', ['--force', f'--input={path}']
    if attributes_size > DEBIAN_ATTRIBUTES_SIZE and process.attempt(
            [perf, 'evlist', *source]).returncode:
        perf = str(perf_build.for_host(settings))
    command = [perf, *script.ARGUMENTS, *_switches(perf, source), *source]
    found = _run_script(recording, command)
    if not all(sample.frames for sample in found.samples):
        _add_own_addresses(found, _run_script(recording, [
            *command, '--hide-call-graph']))
    listed = process.attempt([perf, 'buildid-list', *source]).stdout
    return Contents(found, {file: build_id for build_id, file in re.findall(
        r'^([0-9a-f]+) +(.*)', listed, re.M)}, True, perf)


def _switches(perf: str, source: list[str]) -> list[str]:
    """Only if it has some: perf refuses a field that a recording lacks."""
    events = process.attempt([perf, 'evlist', '-v', *source]).stdout
    if 'context_switch: 1' in events and 'TIME' in events:
        return ['--show-switch-events', '-F', '+time', '--ns']
    return []


def _run_script(recording: Recording, command: list[str]) -> script.Script:
    # Left to itself, perf would take names from this machine's own files.
    with cache.scratch() as scratch:
        # By a link, as a newer perf takes a comma to end the path.
        (scratch / 'symfs').symlink_to(recording.symfs or scratch)
        done = process.attempt([*command, f'--kallsyms={os.devnull}',
                                f'--symfs={scratch}/symfs'])
    if done.returncode:
        cause = ' '.join(done.stderr.strip().splitlines()[-2:])
        raise LabError(f'perf cannot read {recording.data}: '
                       f'{cause or "it is damaged"}')
    return script.parse(done.stdout)


def _add_own_addresses(chains: script.Script, flat: script.Script) -> None:
    """perf prints none beside an empty chain, as stock MIPS kernels give."""
    if len(chains.samples) == len(flat.samples):
        chains.samples = [sample if sample.frames else alone for sample, alone
                          in zip(chains.samples, flat.samples)]
