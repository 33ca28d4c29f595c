# SPDX-License-Identifier: GPL-2.0
"""Which architecture must compile each file of a patch."""

import unittest

from lab.checks import stepwise
from lab.series import patch

OWN, GENERIC = 'arch/mips/include/asm/peek.h', 'include/asm-generic/peek.h'


class ToCompile(unittest.TestCase):
    def files(self, group, new_files, arch):
        return stepwise.to_compile(
            patch.Patch('a.patch', group, 'A patch', new_files, ''), arch)

    def test_common_files_fall_to_the_owner_of_the_set(self):
        for group, owner, other in (('engine', 'mips', 'x86'),
                                    ('x86', 'x86', 'mips')):
            self.assertEqual(self.files(group, ('mm/a.c',), owner), ['mm/a.c'])
            self.assertEqual(self.files(group, ('mm/a.c',), other), [])

    def test_generic_header_falls_to_those_without_their_own(self):
        both = (OWN, GENERIC)
        self.assertEqual(self.files('mips-fixes', both, 'mips'), [OWN])
        self.assertEqual(self.files('mips-fixes', both, 'x86'), [GENERIC])
