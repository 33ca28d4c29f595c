# SPDX-License-Identifier: GPL-2.0
"""From a recording to its report, its summary and its flame graph."""

from pathlib import Path

from lab.core import apt, cache, process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.profile import call_graph, flame_graph, recording, stacks, summary

PACKAGES = ('linux-perf', 'binutils', flame_graph.PACKAGE)
FILES = REPORT, SUMMARY, FLAME_GRAPH, SCRIPT = (
    'report.txt', 'summary.txt', 'flamegraph.svg', 'report.sh')
SHOWN_LINES = 40


def write(settings: Settings, source: recording.Recording, title: str,
          out: Path) -> str:
    """Replace FILES in out, once all are made; return the part to show."""
    for name in FILES:
        if any((out / name).resolve() == path for path in source.paths):
            raise LabError(f'{out / name} is an input, and would be replaced; '
                           'choose another OUT')
    apt.install(PACKAGES)
    contents = recording.read(settings, source)
    profile = stacks.build(source, contents)
    texts = {SUMMARY: summary.describe(profile), REPORT: ''}
    if profile.samples:
        texts[REPORT] = call_graph.render(profile)
        texts[FLAME_GRAPH] = flame_graph.draw(profile, title)
    if contents.perf:
        texts[SCRIPT] = recording.report_script(source, contents.perf, out)
    for name in FILES:
        if name in texts:
            cache.update(out / name, process.encode(texts[name]),
                         executable=name == SCRIPT)
        else:
            (out / name).unlink(missing_ok=True)
    top = [line for line in texts[REPORT].splitlines()
           if line and not line.startswith('#')][:SHOWN_LINES]
    return '\n'.join([*top, '', texts[SUMMARY].rstrip()])
