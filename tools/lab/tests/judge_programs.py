# SPDX-License-Identifier: GPL-2.0
"""The programs of test_judges.py.  A label "in_f" is a return address in f."""

X86_64 = '''
#define BEGIN(name) .type name, @function; name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name
    .globl _start
BEGIN(_start)
    .cfi_undefined rip
    call outer
in_start:
    hlt
END(_start)
BEGIN(outer)
    push %rbp
    .cfi_def_cfa_offset 16
    call *%rax
in_outer:
    call forwarder
in_outer_forwarded:
    nop
after_nop:
    ret
END(outer)
BEGIN(forwarder)
    movabs $0xe0ffe0ffe0ffe0ff, %rax    /* "jmp *%rax", if it were code */
    jmp leaf
END(forwarder)
BEGIN(leaf)
    ret
END(leaf)

    .balign 16
BEGIN(plt)  /* cfa = rsp + 8 + (((rip & 15) >= 11) << 3) */
    .cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, \
        0x24, 0x22
    .fill 16, 1, 0x90
END(plt)
BEGIN(realigned)    /* cfa = [rsp + 16] + 8 */
    .cfi_escape 0x0f, 5, 0x77, 16, 0x06, 0x23, 8
    ret
END(realigned)
BEGIN(red_zone)     /* cfa = [rsp - 8] + 8 */
    .cfi_escape 0x0f, 5, 0x77, 0x78, 0x06, 0x23, 8
    ret
END(red_zone)
BEGIN(by_rax)
    .cfi_def_cfa rax, 8
    call leaf
in_by_rax:
    ret
END(by_rax)
BEGIN(execve)
    syscall
    ret
END(execve)
BEGIN(underflow)
    .cfi_escape 0x0f, 1, 0x22
    ret
END(underflow)
BEGIN(restorer)     /* cfa = [rsp + 8], and the pc is at rsp */
    .cfi_signal_frame
    .cfi_escape 0x0f, 3, 0x77, 8, 0x06, 0x10, 16, 2, 0x77, 0
    nop
in_restorer:
    hlt
END(restorer)
BEGIN(jit_entry)
    push %rbp
    mov %rsp, %rbp
    .cfi_def_cfa rbp, 16
    .cfi_offset rbp, -16
    call *%rax
in_jit_entry:
    ret
END(jit_entry)

    nop
trampoline:
    mov $15, %rax
    syscall
    hlt
builtin:
    push %rbp
    mov %rsp, %rbp
builtin_body:
    call leaf
    leave
builtin_return:
    ret
    .type __clone, @function
__clone:
    syscall
    ret
    call *%r9
    hlt
'''

# No tables, and run stripped, as Debian's are.
MIPS = '''
    .set noreorder
    .option pic0
    .globl __start
__start:
    jal start_c
    nop
in_start:
start_c:
    addiu $sp, $sp, -8
    sw $ra, 4($sp)
    jal outer
    nop
in_start_c:
    jr $ra
    nop
outer:
    addiu $sp, $sp, -8
    bal forwarder
    nop
in_outer:
    jal through_got
    nop
in_outer_through_got:
    jalx compact
    nop
in_outer_compact:
    jalr $t9
    nop
in_outer_by_pointer:
    jr $v0
    nop
a_case:
    jr $ra
    nop
forwarder:
    addiu $sp, $sp, -8
    b leaf
    addiu $sp, $sp, 8
through_got:
    lui $gp, 1
    jr $t9
    nop
leaf:
    lui $gp, 1
    addiu $gp, $gp, 0
    addu $gp, $gp, $t9
    jr $ra
    nop
trampoline:
    li $v0, 4193
    syscall

    .set mips16
    .balign 4
compact:
    save 8, $ra
    jal compact_leaf
    nop
in_compact:
    jrc $ra
    .balign 4
compact_leaf:
    save 8, $ra
    jrc $ra
'''

# Start code as musl has it, and after that a function with no table.
MIPS_WITH_GAP = '''
    .set noreorder
    .option pic0
    .globl __start
__start:
    bal 1f
    nop
    .word -0x1000
1:  jalr $t9
    nop
in_start:
    .type multiply, @function
multiply:
    beqz $a0, 2f
    nop
    addiu $sp, $sp, -8
    sw $ra, 4($sp)
    nop
2:
    jr $ra
    nop
    .size multiply, . - multiply
outer:
    .cfi_startproc
    .cfi_def_cfa_offset 16
    .cfi_offset 31, -4
    jal multiply
    nop
in_outer:
    jalr $t9
    nop
in_outer_by_pointer:
    jr $ra
    nop
    .cfi_endproc
    .cfi_startproc
    .cfi_def_cfa_offset 8
    .cfi_offset 31, -4
one_row:
    addiu $sp, $sp, -8
    sw $ra, 4($sp)
    jr $ra
    nop
    .cfi_endproc
_dl_runtime_resolve:
    addiu $sp, $sp, -8
    sw $t7, 4($sp)
    jr $t9
    nop
#define SYSCALL(name) addiu $sp, $sp, -8; syscall; name: addiu $sp, $sp, 8; \
    jr $ra; nop
    SYSCALL(without_table)
    .cfi_startproc
    SYSCALL(with_table)
    .cfi_endproc
'''

POWERPC = '''
    .abiversion 2
#define BEGIN(name) .type name, @function; name:
#define END(name) .size name, . - name
    .globl _start
BEGIN(_start)
    b __libc_start_main
END(_start)
BEGIN(__libc_start_main)
    bctrl
in_start:
    blr
END(__libc_start_main)
BEGIN(outer)
    bl middle
in_outer:
    blr
END(outer)
BEGIN(middle)
    bl leaf
in_middle:
    blr
END(middle)
BEGIN(leaf)
    blr
END(leaf)
'''

GO = '''package main

var sink int

//go:noinline
func leaf() { sink++ }

//go:noinline
func inner() {
    var pad [20]int
    pad[sink&15]++
    leaf()
    sink += pad[sink&7]
}

func main() { inner(); sink++ }
'''
