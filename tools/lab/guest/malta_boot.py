# SPDX-License-Identifier: GPL-2.0
"""Keeping QEMU's Malta from losing interrupts, which hangs a guest for good.

QEMU's monitor writes to the board's I/O ports before the kernel starts, so
the guest runs no instruction for it.
"""

from pathlib import Path

from lab.core.target import Target

TRIGGER_MODE, RTC_INDEX, RTC_DATA = 0x4d1, 0x70, 0x71
WRITES = (
    # QEMU's loader leaves IRQs 10 and 11 edge-triggered, though the PCI slots
    # share them.  Two busy disks can hold a line high with no new edge.  Make
    # them level-triggered.
    (TRIGGER_MODE, 0x0c),
    # A write to Compare updates Cause without QEMU's lock, and can undo the
    # bit that a disk has just set.  Any event at the i8259 sets it again.  So
    # let the RTC raise its interrupt, which Linux keeps masked, at 16 Hz.
    (RTC_INDEX, 0x0a), (RTC_DATA, 0x2c),
    (RTC_INDEX, 0x0b), (RTC_DATA, 0x42))


def adapt(command: list[str], target: Target) -> list[str]:
    """Extend a command line that has -kernel."""
    pipe = Path(command[command.index('-kernel') + 1]).with_name('monitor')
    pipe.with_suffix('.in').write_text(''.join(
        f'o /b {port:#x} {value:#x}\n' for port, value in WRITES) + 'cont\n')
    pipe.with_suffix('.out').touch()
    return [*command, '-S', '-monitor', f'pipe:{pipe}']
