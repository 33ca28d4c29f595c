# SPDX-License-Identifier: GPL-2.0
"""Sampling on the host, and replaying what a real kernel has recorded."""

import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from lab.core import process
from lab.core.errors import LabError
from lab.core.settings import Settings
from lab.measure import oracle, replay
from lab.measure.native import sampling
from lab.series import linux

# It spends its time in a signal handler, with no frame pointers.
HANDLER = '''
#include <signal.h>
static void spin(int number) { for (volatile int i = 0; i < 1 << 20; i++); }
int main(void) { for (signal(SIGUSR1, spin);;) raise(SIGUSR1); }
'''
# It runs a command as a container would that forbids perf_event_open().
SANDBOX = '''
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int argc, char **argv) {
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = { 4, code };
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) ||
           execv(RECORDER, argv);
}
'''


class Native(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.directory = Path(scratch.name)
        self.linux = linux.choose(Settings(dict(os.environ)))
        self.recorder = oracle.host_tool(self.linux, 'live-record')

    def compile(self, source: str) -> Path:
        path = self.directory / 'program'
        process.output(['gcc', '-O2', f'-DRECORDER="{self.recorder}"', '-o',
                        path, '-xc', '-'], stdin=source)
        return path

    def sampler(self) -> sampling.Sampler:
        sampler = sampling.Sampler(self.recorder, self.directory)
        try:
            sampler.check_host()
        except LabError as error:
            if 'cannot open the event' not in str(error):
                raise
            self.skipTest(str(error))
        return sampler

    def test_chains_cross_a_signal_frame(self) -> None:
        score = self.sampler().score(
            replay.Tools.build(self.linux), 'handler',
            sampling.Program([], str(self.compile(HANDLER))), 1000)
        self.assertEqual(score.samples, 1000)
        self.assertGreater(score.exact, 950)

    def test_command_fails(self) -> None:
        with self.assertRaisesRegex(LabError, 'cannot sample it: .*status 1'):
            self.sampler().score(replay.Tools.build(self.linux), 'it',
                                 sampling.Program([], 'false'), 1000)

    def test_refusal_names_its_cause(self) -> None:
        with self.assertRaisesRegex(LabError, 'this host: .*not permitted: '
                                    'kernel.perf_event_paranoid'):
            sampling.Sampler(self.compile(SANDBOX),
                             self.directory).check_host()

    def test_command_ends_with_the_recorder(self) -> None:
        self.sampler()
        note = self.directory / 'pid'
        with subprocess.Popen(
                [self.recorder, '-u', '-n99999', '-o', self.directory / 'out',
                 f'-c{min(os.sched_getaffinity(0))}', 'sh', '-c',
                 'sleep 60 & echo $! >new; mv new pid; wait'],
                cwd=self.directory) as recorder:
            while not note.exists() and recorder.poll() is None:
                time.sleep(0.01)
            recorder.terminate()
        self.assertFalse(Path('/proc', note.read_text().strip()).exists())
