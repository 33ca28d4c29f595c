// SPDX-License-Identifier: GPL-2.0
/*
 * The code unwinder's reader, for the current task and for the kernel.
 */
#include <linux/kallsyms.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched/task_stack.h>
#include <linux/unwind_code.h>
#include <linux/unwind_reader.h>

#include <asm/sections.h>

#include "arch.h"

static enum unwind_text_kind vma_text_kind(struct vm_area_struct *vma, vm_flags_t flags)
{
	if (!(flags & VM_EXEC))
		return UNWIND_TEXT_NONE;
	/* A JIT may write to shared memory through another mapping. */
	if (flags & (VM_WRITE | VM_MAYSHARE) || data_race(vma_is_anonymous(vma)))
		return UNWIND_TEXT_MUTABLE;
	return UNWIND_TEXT_FIXED;
}

/*
 * No lock is held, so the VMA may be changing, or even be another by now; its
 * memory stays a VMA's, though. Any change that makes code will go on to change
 * the generation, which discards whatever came of a wrong answer.
 */
static bool find_mapping(unsigned long addr, struct unwind_mapping *mapping)
{
	struct vm_area_struct *vma;
	unsigned long start, end;
	vm_flags_t flags;

	guard(rcu)();
	vma = vma_lookup(current->mm, addr);
	if (!vma)
		return false;
	start = READ_ONCE(vma->vm_start);
	end = READ_ONCE(vma->vm_end);
	if (addr < start || addr >= end)
		return false;

	/* The VMA may be changing or reused, but is not freed. */
	flags = data_race(vma->vm_flags);
	mapping->start = start;
	mapping->size = end - start;
	mapping->vma = vma;
	mapping->kind = vma_text_kind(vma, flags);
	/* The trampolines of uprobes are VM_IO too, but have no file. */
	mapping->device = flags & VM_PFNMAP || (flags & VM_IO && READ_ONCE(vma->vm_file));
	return true;
}

static bool find_code(struct unwind_reader *reader, unsigned long addr)
{
	return addr - reader->code.start < reader->code.size || find_mapping(addr, &reader->code);
}

/* A false rule or frame pointer can lead anywhere, so a device must be ruled out. */
static bool enter_user_stack(struct unwind_reader *reader, unsigned long addr)
{
	unsigned long top = round_down(current->mm->start_stack, PAGE_SIZE) + PAGE_SIZE;
	struct unwind_mapping stack;

	/* Nothing is mapped within the guard gap, so the first stack needs no lookup. */
	if (top - addr - 1 < stack_guard_gap && top > stack_guard_gap) {
		reader->low = top - stack_guard_gap;
		reader->size = stack_guard_gap;
		return true;
	}
	if (!find_mapping(addr, &stack) || stack.device)
		return false;
	reader->low = stack.start;
	reader->size = stack.size;
	return true;
}

/* Return: true, with @reader on that stack, if @addr is in memory that can be one. */
bool unwind_enter_stack(struct unwind_reader *reader, unsigned long addr)
{
	unsigned long low = (unsigned long)task_stack_page(current);

	if (reader->user)
		return enter_user_stack(reader, addr);
	if (addr - low >= THREAD_SIZE)
		low = arch_unwind_cpu_stack(addr);
	if (!low)
		return false;

	reader->low = low;
	reader->size = THREAD_SIZE;
	return true;
}

bool unwind_share_mapping(struct unwind_reader *reader, unsigned long stack,
			  unsigned long addr)
{
	return unwind_use_stack(reader, stack) && addr - reader->low < reader->size;
}

/* Whether @addr is on another of the kernel's stacks than @sp. */
bool unwind_on_other_stack(struct unwind_reader *reader, unsigned long sp,
			   unsigned long addr)
{
	return !reader->user && unwind_enter_stack(reader, addr) &&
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
	if (!unwind_use_stack(reader, addr))
		return false;
	if (!reader->user)
		return len <= reader->size - (addr - reader->low) &&
		       !copy_from_kernel_nofault(buf, (void *)addr, len);
	/* mlock() or madvise() may have split the stack's mapping. */
	return unwind_use_stack(reader, addr + len - 1) &&
	       (read_user(addr, buf, len) ||
		!unwind_copy_old_pages(buf, (void __user *)addr, len));
}

/* Read code, within one page. */
bool unwind_read_text(struct unwind_reader *reader, unsigned long addr,
		      void *buf, unsigned int len)
{
	if (reader->user)
		return find_code(reader, addr) && !reader->code.device &&
		       read_user(addr, buf, len);
	if (is_kernel_text(addr)) {
		memcpy(buf, (void *)addr, len);
		return true;
	}
	/* Outside text, a read might go to a device. */
	return __kernel_text_address(addr) &&
	       !copy_from_kernel_nofault(buf, (void *)addr, len);
}

/* Whether @addr is in a file's mapping in which the task has pages of its own. */
bool unwind_is_private_copy(struct unwind_reader *reader, unsigned long addr)
{
	/* Interrupts have been off since the lookup, so the VMA is not freed. */
	return find_code(reader, addr) && READ_ONCE(reader->code.vma->anon_vma) &&
	       READ_ONCE(reader->code.vma->vm_file);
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

enum unwind_text_kind unwind_text_kind(struct unwind_reader *reader, unsigned long addr)
{
	if (!reader->user)
		return kernel_text_kind(addr);
	return find_code(reader, addr) ? reader->code.kind : UNWIND_TEXT_NONE;
}
