# SPDX-License-Identifier: GPL-2.0
"""Giving an initrd to the vendor's C-SKY virt machine.

It ignores -initrd, and aborts on -dtb.  So it boots three instructions of
ours, which enter the kernel with a device tree that names the initrd.
"""

from pathlib import Path

from lab.build import toolchain
from lab.core import apt, process
from lab.core.target import Target

# Physical addresses; the machine's own device tree is at 0x0f000000.
KERNEL, STUB, TREE, INITRD = 0, 0x0e000000, 0x0e100000, 0x10000000
PAGE_OFFSET = 0x80000000
STUB_CODE = f'''
.globl __start
__start:
    movih a1, {(PAGE_OFFSET + TREE) >> 16}
    movih t0, {(PAGE_OFFSET + KERNEL) >> 16}
    jmp t0
'''


def adapt(command: list[str], target: Target) -> list[str]:
    """Rewrite a command line that has -kernel and -initrd."""
    apt.install(['device-tree-compiler'])
    at = command.index('-kernel') + 1
    kernel = Path(command[at])
    initrd = Path(command[command.index('-initrd') + 1])
    tree, stub = kernel.with_name('machine.dtb'), kernel.with_name('stub')

    process.output(['timeout', '--signal=KILL', '60', *command,
                    '-machine', f'dumpdtb={tree}'])
    for name, value in (('start', INITRD),
                        ('end', INITRD + initrd.stat().st_size)):
        process.output(['fdtput', '-tx', tree, '/chosen',
                        f'linux,initrd-{name}', f'{value:x}'])
    process.output([f'{target.cross}gcc', '-nostdlib', '-static', '-o', stub,
                    f'-Wl,-N,-e,__start,-Ttext={PAGE_OFFSET + STUB:x}',
                    '-x', 'assembler', '-'],
                   stdin=STUB_CODE, env=toolchain.prepare(target))

    loaders = [f'loader,file={path},addr={address},force-raw=on'
               for path, address in ((kernel, KERNEL), (tree, TREE),
                                     (initrd, INITRD))]
    return [*command[:at], str(stub), *command[at + 1:],
            *(word for loader in loaders for word in ('-device', loader))]
