# SPDX-License-Identifier: GPL-2.0
"""The cache, and files on their way into and out of a guest."""

import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from lab.build import kconfig
from lab.core import apt, cache, process, target
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.guest import guest, initramfs
from lab.profile import results
from lab.series import linux

from .sandbox import OLDER, contents, write_files


class Files(unittest.TestCase):
    def setUp(self) -> None:
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_interrupted_entry_leaves_nothing(self) -> None:
        def interrupted(into: Path) -> None:
            (into / 'half').touch()
            raise KeyboardInterrupt

        path = self.top / 'entry'
        with self.assertRaises(KeyboardInterrupt):
            cache.entry(path, interrupted)
        self.assertFalse(path.exists())
        cache.entry(path, lambda into: (into / 'whole').touch())
        self.assertEqual(contents(cache.entry(path, interrupted)),
                         {'whole': b''})

    def test_update_spares_hard_links(self) -> None:
        write_files(self.top, {'pristine': 'old'})
        (self.top / 'link').hardlink_to(self.top / 'pristine')
        cache.update(self.top / 'link', b'new')
        self.assertEqual(contents(self.top),
                         {'pristine': b'old', 'link': b'new'})

    def test_files_on_their_way_in(self) -> None:
        write_files(self.top, {'root/bin/odd': '12345', 'mine': 'x'})
        (self.top / 'root/sh').symlink_to('bin/odd')
        guest.stage({'/a/b c': self.top / 'mine', '/init': b'run'},
                    self.top / 'root')
        initramfs.write(self.top / 'initrd', [self.top / 'root'])
        (self.top / 'back').mkdir()
        subprocess.run(['cpio', '-i', '--quiet', '-I', '../initrd'],
                       cwd=self.top / 'back', check=True)
        self.assertEqual(contents(self.top / 'back'), {
            'bin/odd': b'12345', 'sh': b'12345', 'a/b c': b'x',
            'init': b'run'})

    def test_files_from_the_guest(self) -> None:
        guest.unpack(b'3 /out/a b\0x\0y0 /out/d/e\0lab-end', self.top)
        self.assertEqual(contents(self.top), {'a b': b'x\0y', 'd/e': b''})
        with self.assertRaisesRegex(LabError, 'damaged'):
            guest.unpack(b'0 /out/../up\0lab-end', self.top / 'd')

    def test_failed_runs_keep_the_last_good_recording(self) -> None:
        def publish(files: dict[str, str], failed: bool) -> None:
            write_files(self.top / 'new', files)
            results.publish(self.top / 'new', self.top / 'out', failed=failed)

        self.enterContext(mock.patch.object(process, 'say'))
        publish({'perf.data': 'good', 'report.txt': 'good'}, False)
        publish({'perf.data': 'first'}, True)
        publish({'perf.data': 'second'}, True)
        self.assertEqual(contents(self.top / 'out'), {
            'perf.data': b'second', '.failed': b'',
            'last-success/perf.data': b'good',
            'last-success/report.txt': b'good'})

    def test_root_that_is_too_big(self) -> None:
        with (self.top / 'initrd').open('wb') as file:
            file.truncate(130 << 20)
        guest.require_room(target.load('mips64el'), self.top / 'initrd')
        with self.assertRaisesRegex(LabError, '130 MB.*mipsel'):
            guest.require_room(target.load('mipsel'), self.top / 'initrd')

    def test_other_hosts_get_the_package_list(self) -> None:
        with mock.patch.object(apt, 'OS_RELEASE', self.top / 'none'), \
                mock.patch.dict('os.environ', NO_INSTALL='0'), \
                self.assertRaisesRegex(LabError, 'not Debian 12.*: not-here'):
            apt.install(['not-here'])

    def test_fallback_when_the_download_fails(self) -> None:
        write_files(self.top / 'linux/6.12', {'Makefile': OLDER,
                                              'kernel/events/core.c': ''})
        with mock.patch.dict('os.environ', CACHE=str(self.top)), \
                mock.patch.object(apt, 'download',
                                  side_effect=LabError('gone')), \
                mock.patch.object(process, 'say') as say:
            self.assertEqual(linux.choose(Settings({})).release, '6.12.1')
            with self.assertRaisesRegex(LabError, 'gone'):
                linux.choose(Settings({'LINUX_VERSION': '7.3'}))
        say.assert_called_once_with(
            'Cannot fetch Linux 7.3 (gone); using 6.12')
        self.assertFalse((self.top / 'linux/7.3').exists())

    def test_fragment_of_the_users_own(self) -> None:
        path = self.top / 'my board, v2.config'
        path.write_bytes(b'\xef\xbb\xbfCONFIG_A=y \r\n# a note\r\n\r\n'
                         b'# CONFIG_SWAP is not set\r\n')
        for given in (str(path), f'kasan,"{path}"'):
            settings = kconfig.with_system(Settings({'VARIANT': given}))
            options = kconfig.required(target.load('mipsel'),
                                       kconfig.variants(settings))
            self.assertEqual([options[name] for name in ('A', 'SWAP', 'NET')],
                             ['y', 'n', 'y'])
        path.write_text('CONFIG_A=y\nB=y\n')
        with self.assertRaisesRegex(LabError, 'v2.config:2: not CONFIG_'):
            kconfig.read_fragment(path)
        with self.assertRaisesRegex(LabError, 'no file .*/gone.config'):
            kconfig.variants(Settings({'VARIANT': 'gone.config'}))

    def test_every_target_has_a_console(self) -> None:
        for name in target.names():
            options = kconfig.required(target.load(name), [])
            self.assertIn('y', [options.get('SERIAL_8250_CONSOLE'),
                                options.get('SERIAL_AMBA_PL011_CONSOLE'),
                                options.get('HVC_CONSOLE')], name)
