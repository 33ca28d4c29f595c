# SPDX-License-Identifier: GPL-2.0
"""The functions in which a stack really begins, by their names."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    # ELFv1 may put a dot in front, and Go adds the ABI to a name in assembly.
    return re.compile(rf'\.?(?:{"|".join(patterns)})(?:\.abi0)?\Z')


# The kernel's code for a system call, an interrupt or an exception.
KERNEL_ENTRY = _any_of(
    # Several architectures
    r'_*ret_from_\w+', 'work_(?:pending|resched|notifysig)',
    r'restore_(?:all\w*|partial)',
    r'\w*syscall_(?:exit|trace_entry)(?:_work|_partial|_finish)?',
    # MIPS
    r'handle_(?:sys|sysn32|sys64|int|ade[ls]|[id]be|bp|ri|ri_rdhwr\w*|cpu'
    r'|ov|tr|fpe|msa|msa_fpe|ftlb|mdmx|watch|mcheck|mt|dsp|reserved)(?:_int)?',
    r'tlb_do_page_fault_[01]', r'except_vec_vi\w*', 'syscall_common',
    'trace_a_syscall', 'loads_done', r'load_a\d', r'resume_(?:kernel|user\w+)',
    r'(?:skipover|rollback)_(?:handle|except)_\w+',
    # powerpc
    r'system_call_(?:common|vectored)\w*', r'\w+_common_(?:virt|real)',
    r'(?:fast_)?interrupt_return\w*', 'transfer_to_syscall',
    r'(?:Data|Instruction)(?:Storage|Access)(?:_virt)?',
    r'(?:Decrementer|ExternalInput|HardwareInterrupt|Alignment|Program\w*'
    r'|F\w+Unavailable|AltiVecUnavailable|PerformanceMonitor|Doorbell)'
    r'(?:_virt)?', r'exc_\w+_common',
    # C-SKY
    'csky_(?:systemcall|syscall_trace|pagefault|trap|irq)', 'exit_work',
    # Arm
    '_*ret_(?:fast|slow)_syscall', r'ret_to_user\w*', r'vector_\w*swi',
    'local_restart', r'__sys_trace\w*', '(?:fast|slow|no)_work_pending',
    r'__(?:[dp]abt|irq|und|fiq)_(?:usr|svc)\w*', 'svc_preempt',
    # x86
    r'entry_(?:SYS|INT80)\w+', r'asm_(?:exc|sysvec|fred|int80)_\w+',
    'asm_(?:common|spurious)_interrupt', 'int80_emulation',
    'handle_exception(?:_return)?', 'common_interrupt_return',
    r'(?:swapgs_)?restore_regs_and_return_to_\w+', 'error_(?:entry|return)',
    'syscall_return_via_sysret', 'native_irq_return_iret')
# Where a kernel thread or the idle task starts.  The callers of rest_init()
# are freed after the boot, and not every unwinder reports freed code.
KERNEL_TASK = _any_of(
    r'ret_from_kernel_\w*thread', 'start_kernel_thread', 'start_kernel',
    r'start_secondary\w*', r'start_here\w*', '__secondary_start', 'set_ivor',
    'rest_init', 'kernel_entry', 'smp_bootstrap', 'csky_start(?:_secondary)?',
    'secondary_start_kernel', r'(?:common_|secondary_)?startup_(?:32|64)\w*')
# On x86, kernel threads begin where the children of fork() do.
FORK_RETURN = _any_of(r'ret_from_fork\w*')
KERNEL_THREAD_BODY = _any_of('kthreadd?', 'kernel_init', 'io_wq_worker',
                             'io_sq_thread', 'vhost_task_fn',
                             'call_usermodehelper_exec_async')
# In these, a task may be between two user stacks, or past its last.
NO_USER_STACK = _any_of('do_exit', 'load_elf_binary', 'begin_new_exec')

PROGRAM_START = _any_of('_?_start', '_dl_start_user', '_dlstart')
THREAD_START = _any_of('(?:__GI_)?__clone', '(?:__GI_)?(?:__)?clone3',
                       '(?:__)?thread_start', '__start_?context')
# A goroutine, the main thread, another, and the scheduler without a goroutine.
GO_START = _any_of(r'runtime\.(?:goexit|rt0_go|mstart|mcall|clone)')
# glibc's and uClibc's clone() is the assembly itself; musl's only calls that.
HAS_PLAIN_CLONE = re.compile(r'.*/(libc\.so\.\d|libc-2|libuClibc)')
LOADER = re.compile(r'.*/ld(64|-linux[\w-]*|-uClibc.*|-2[\d.]*)?\.so[.\d]*$')
MUSL = re.compile(r'.*/(ld-musl[^/]*|libc\.so)$')     # its own loader
# The frame after one of these was interrupted, and made no call.
INTERRUPTER = _any_of('__restore(?:_rt)?', r'\w*sigreturn\w*',
                      r'__kernel_(?:start_)?sigtramp\w*',
                      r'__default_(?:rt_)?sa_restorer\w*',
                      r'runtime\.asyncPreempt')
