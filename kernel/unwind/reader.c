// SPDX-License-Identifier: GPL-2.0
/*
 * The code unwinder's reader, for the current task and for the kernel.
 */
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched/task_stack.h>
#include <linux/unwind_code.h>
#include <linux/unwind_reader.h>

#include <asm/sections.h>

#include "arch.h"

/* Return: true, with @reader on that stack, if @addr is on a kernel stack. */
bool unwind_enter_stack(struct unwind_reader *reader, unsigned long addr)
{
	unsigned long low = (unsigned long)task_stack_page(current);

	if (reader->user)
		return false;
	if (addr - low >= THREAD_SIZE)
		low = arch_unwind_cpu_stack(addr);
	if (!low)
		return false;

	reader->low = low;
	reader->size = THREAD_SIZE;
	return true;
}

bool unwind_on_other_stack(struct unwind_reader *reader, unsigned long sp,
			   unsigned long addr)
{
	return unwind_enter_stack(reader, addr) &&
	       sp - reader->low >= reader->size;
}

static bool read_user(unsigned long addr, void *buf, unsigned int len)
{
	const void __user *from = (const void __user *)addr;

	return access_ok(from, len) && !__copy_from_user_inatomic(buf, from, len);
}

/* Read part of a stack. */
bool unwind_read_block(struct unwind_reader *reader, unsigned long addr,
		       void *buf, unsigned int len)
{
	if (reader->user)
		return read_user(addr, buf, len) ||
		       !unwind_copy_old_pages(buf, (void __user *)addr, len);
	return unwind_enter_stack(reader, addr) &&
	       len <= reader->size - (addr - reader->low) &&
	       !copy_from_kernel_nofault(buf, (void *)addr, len);
}

/* Read code, within one page. */
bool unwind_read_text(const struct unwind_reader *reader, unsigned long addr,
		      void *buf, unsigned int len)
{
	if (reader->user)
		return read_user(addr, buf, len);
	if (is_kernel_text(addr)) {
		memcpy(buf, (void *)addr, len);
		return true;
	}
	/* Outside text, a read might go to a device. */
	return __kernel_text_address(addr) &&
	       !copy_from_kernel_nofault(buf, (void *)addr, len);
}

/* If there is a probe at @addr, read what it replaced, into @room bytes. */
bool unwind_read_probed(const struct unwind_reader *reader, unsigned long addr,
			void *buf, unsigned int room)
{
	struct kprobe *probe;

	if (reader->user)
		return uprobe_read_original(addr, buf, room);

	probe = get_kprobe((void *)addr);
	if (!probe || room < sizeof(probe->opcode))
		return false;
	memcpy(buf, &probe->opcode, sizeof(probe->opcode));
	return true;
}

/*
 * No lock is held, so the VMA may be changing, or even be another by now; its
 * memory stays a VMA's, though. Any change that makes code will go on to change
 * the generation, which discards whatever came of a wrong answer.
 */
static enum unwind_text_kind user_text_kind(unsigned long addr)
{
	struct vm_area_struct *vma;
	vm_flags_t flags;

	guard(rcu)();
	vma = vma_lookup(current->mm, addr);
	if (!vma)
		return UNWIND_TEXT_NONE;

	/* The VMA may be changing or reused, but is not freed. */
	flags = data_race(vma->vm_flags);
	if (!(flags & VM_EXEC))
		return UNWIND_TEXT_NONE;
	/* A JIT may write to shared memory through another mapping. */
	if (flags & (VM_WRITE | VM_MAYSHARE) || data_race(vma_is_anonymous(vma)))
		return UNWIND_TEXT_MUTABLE;
	return UNWIND_TEXT_FIXED;
}

static enum unwind_text_kind kernel_text_kind(unsigned long addr)
{
	struct module *module;

	if (is_kernel_text(addr))
		return UNWIND_TEXT_FIXED;

	guard(rcu)();
	module = __module_text_address(addr);
	if (module && within_module_core(addr, module))
		return UNWIND_TEXT_FIXED;

	/* Init text, BPF programs and trampolines come and go unannounced. */
	return __kernel_text_address(addr) ? UNWIND_TEXT_MUTABLE :
					     UNWIND_TEXT_NONE;
}

enum unwind_text_kind unwind_text_kind(const struct unwind_reader *reader,
				       unsigned long addr)
{
	return reader->user ? user_text_kind(addr) : kernel_text_kind(addr);
}
