# SPDX-License-Identifier: GPL-2.0
"""The deepest stack, from the call graph that GCC writes."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from lab.core.errors import LabError
from lab.measure import footprint

THROUGH_A_POINTER = '''
struct ops { void (*step)(void); void (*other)(void); };
static void large(void) { volatile char room[4000]; room[0] = 0; }
static void larger(void) { volatile char room[6000]; room[0] = 0; }
const struct ops table = { .step = large, .other = larger };
void walk(const struct ops *ops)
{
    volatile char room[3000];
    room[0] = 0;
    ops->step();
}
'''
RECURSIVE = 'void again(int n) { if (n) again(n - 1); }\n'


def graph_of(source):
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        (directory / 'unit.c').write_text(source)
        subprocess.run(['gcc', '-c', '-fcallgraph-info=su', 'unit.c'],
                       cwd=directory, check=True)
        graph = footprint.CallGraph()
        graph.add((directory / 'unit.ci').read_text(), source, directory)
        return graph


class DeepestStack(unittest.TestCase):
    def test_a_pointer_leads_to_what_its_member_is_set_to(self):
        size, path = graph_of(THROUGH_A_POINTER).deepest()
        self.assertEqual(path, ['walk', '.step', 'unit.c:large'])
        self.assertAlmostEqual(size, 7000, delta=300)

    def test_recursion_is_an_error(self):
        with self.assertRaisesRegex(LabError, 'recursion: again again'):
            graph_of(RECURSIVE).deepest()
