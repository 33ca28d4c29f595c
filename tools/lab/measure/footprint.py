# SPDX-License-Identifier: GPL-2.0
"""How much kernel text and kernel stack the unwinder takes."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from lab.build import toolchain
from lab.build.kernel import Kernel
from lab.core import cache, process
from lab.core.errors import LabError
from lab.series import overlay

# The lines of what GCC's -fcallgraph-info=su writes.
NODE = re.compile(r'^node: { title: "([^"]+)" .*\\n(\d+) bytes', re.M)
EDGE = re.compile(r'^edge: { sourcename: "([^"]+)" targetname: "([^"]+)"'
                  r'(?: label: "([^"]+):(\d+):\d+")?', re.M)
INDIRECT = '__indirect_call'
MEMBER_CALL = re.compile(r'->(\w+)\(')
INITIALISER = re.compile(r'\.(\w+)\s*= (\w+)')


@dataclass
class CallGraph:
    # A static function is named FILE:NAME.
    frames: dict[str, int] = field(default_factory=dict)
    calls: dict[str, set[str]] = field(default_factory=dict)

    def add(self, graph: str, source: str, directory: Path) -> None:
        """Take in one C file.  A call through a pointer goes to a node named
        for the member, and from there to all that such a member is set to."""
        frames = {name: int(size) for name, size in NODE.findall(graph)}
        self.frames |= frames
        for caller, callee, path, line in EDGE.findall(graph):
            callees = {callee}
            if callee == INDIRECT:
                lines = (directory / path).read_text().split('\n')
                callees = {f'.{name}' for name
                           in MEMBER_CALL.findall(lines[int(line) - 1])}
            self.calls.setdefault(caller, set()).update(callees)
        titles = {name.rpartition(':')[2]: name for name in frames}
        for member, name in INITIALISER.findall(source):
            self.calls.setdefault(f'.{member}', set()).add(
                titles.get(name, name))

    def deepest(self) -> tuple[int, list[str]]:
        """The most stack that a path of calls takes, and that path."""
        known: dict[str, tuple[int, list[str]]] = {}

        def below(name: str, above: list[str]) -> tuple[int, list[str]]:
            if name in above:
                cycle = ' '.join([*above[above.index(name):], name])
                raise LabError('the stack has no bound, for this recursion: '
                               + cycle)
            if name not in known:
                size, path = max((below(callee, [*above, name])
                                  for callee in self.calls.get(name, ())),
                                 default=(0, []))
                known[name] = size + self.frames.get(name, 0), [name, *path]
            return known[name]

        return max(below(name, []) for name in self.frames)


def _objects(kernel: Kernel) -> list[Path]:
    """Those of the engine and of the architecture's part."""
    paths = [kernel.directory / f'{path.removesuffix(".c")}.o'
             for path in overlay.files() if path.endswith('.c')
             and path.startswith(('kernel/', 'arch/', 'mm/'))]
    # An object may be left over from an earlier build.
    linked = process.output(['ar', 't', 'vmlinux.a'], cwd=kernel.directory)
    members = {kernel.directory / name for name in linked.splitlines()}
    return [path for path in paths if path in members]


def text_size(kernel: Kernel) -> int:
    """Code and constants."""
    listing = process.output(
        [f'{kernel.target.cross}size', '--totals', *_objects(kernel)],
        env=toolchain.prepare(kernel.target))
    return int(listing.splitlines()[-1].split()[0])


def _compile_command(path: Path) -> list[str]:
    """As Kbuild ran it, less the file of dependencies."""
    saved = path.with_name(f'.{path.name}.cmd').read_text()
    words = shlex.split(re.split(r' := |;|\n', saved)[1])
    return [word for word in words
            if word != 'ccache' and not word.startswith('-Wp,-MMD')]


def call_graph(kernel: Kernel) -> CallGraph:
    """Of our own functions: what they call in the kernel has no size."""
    graph = CallGraph()
    with cache.scratch() as scratch:
        for path in _objects(kernel):
            command = _compile_command(path)
            source = kernel.directory / command[-1]
            command[command.index('-o') + 1] = str(scratch / 'unit.o')
            process.output([*command, '-fcallgraph-info=su'],
                           cwd=kernel.directory,
                           env=toolchain.prepare(kernel.target))
            graph.add((scratch / 'unit.ci').read_text(), source.read_text(),
                      kernel.directory)
    return graph
