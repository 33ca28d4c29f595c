// SPDX-License-Identifier: GPL-2.0
/*
 * The code unwinder's reader, for the current task and for the kernel.
 */
#include <linux/kallsyms.h>
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/unwind_code.h>
#include <unwind_reader.h>

#include <asm/sections.h>

#include "arch.h"

/* A wrong rule or frame pointer can point anywhere, so make sure that it is not at a device. */
static bool enter_user_stack(struct unwind_reader *reader, unsigned long addr)
{
	struct unwind_stack first = unwind_first_stack(current->mm);
	struct unwind_mapping stack;

	if (addr - first.low < first.size) {
		reader->stack = first;
		return true;
	}
	reader->mappings.lookups++;
	unwind_find_mapping(reader, addr, &stack);
	if (!stack.size || stack.device)
		return false;
	reader->stack.low = stack.start;
	reader->stack.size = stack.size;
	return true;
}

/* Return: true if @addr can be read as a stack. @reader->stack is then the one that holds it. */
bool unwind_enter_stack(struct unwind_reader *reader, unsigned long addr)
{
	unsigned long low = (unsigned long)task_stack_page(current);

	if (reader->user)
		return enter_user_stack(reader, addr);
	if (addr - low >= THREAD_SIZE)
		low = arch_unwind_cpu_stack(addr);
	if (!low)
		return false;

	reader->stack.low = low;
	reader->stack.size = THREAD_SIZE;
	return true;
}

/* Is @addr in the same mapping, or kernel stack, as @stack? */
bool unwind_share_mapping(struct unwind_reader *reader, unsigned long stack,
			  unsigned long addr)
{
	return unwind_use_stack(reader, stack) && addr - reader->stack.low < reader->stack.size;
}

/* Is @addr on a kernel stack other than that of @sp? */
bool unwind_on_other_stack(struct unwind_reader *reader, unsigned long sp,
			   unsigned long addr)
{
	return !reader->user && unwind_enter_stack(reader, addr) &&
	       sp - reader->stack.low >= reader->stack.size;
}

/* The boot CPU's idle task has a return address there, even after that code is freed. */
bool unwind_is_init_text(const struct unwind_reader *reader, unsigned long addr)
{
	return !reader->user && is_kernel_inittext(addr);
}

static bool read_user_bytes(unsigned long addr, void *buf, unsigned int len)
{
	const void __user *from = (const void __user *)addr;

	return access_ok(from, len) && !__copy_from_user_inatomic(buf, from, len);
}

#ifdef CONFIG_UNWIND_CODE_OLD_PAGES
/* Read an aligned slot of the user stack through the page tables, as the page may be old. */
bool unwind_read_old_word(struct unwind_reader *reader, unsigned long addr, unsigned int size,
			  unsigned long *value)
{
	struct unwind_old_page page;
	const void *slot;
	u32 word;

	reader->mappings.lookups++;
	/* This fails for a huge page. Then go back to ordinary reads, which may well work. */
	reader->expects_old = unwind_open_old_page(&page, addr);
	if (!reader->expects_old)
		return false;

	slot = page.bytes + offset_in_page(addr);
	if (size == sizeof(long)) {
		__get_kernel_nofault(value, slot, unsigned long, fault);
	} else {
		__get_kernel_nofault(&word, slot, u32, fault);
		*value = word;
	}
	return unwind_close_old_page(&page);
fault:
	unwind_close_old_page(&page);
	return false;
}
#endif

/* Read part of a stack. */
bool unwind_read_block(struct unwind_reader *reader, unsigned long addr,
		       void *buf, unsigned int len)
{
	if (!unwind_use_stack(reader, addr))
		return false;
	if (!reader->user)
		return len <= reader->stack.size - (addr - reader->stack.low) &&
		       !copy_from_kernel_nofault(buf, (void *)addr, len);
	/* mlock() or madvise() may have split the stack's mapping. */
	return unwind_use_stack(reader, addr + len - 1) &&
	       (read_user_bytes(addr, buf, len) ||
		!unwind_copy_old_pages(buf, (void __user *)addr, len) ||
		unwind_read_copied(reader, addr, buf, len));
}

/* So little is copied that a loop is quicker than a string instruction. */
static __always_inline bool read_user_text(unsigned long addr, unsigned long *to, unsigned int len)
{
	const unsigned long __user *from = (const unsigned long __user *)addr;
	const unsigned long *end = to + len / sizeof(long);

	if (!user_read_access_begin(from, len))
		return false;
	for (; to < end; to += 4, from += 4) {
		unsafe_get_user(to[0], from, fault);
		unsafe_get_user(to[1], from + 1, fault);
		unsafe_get_user(to[2], from + 2, fault);
		unsafe_get_user(to[3], from + 3, fault);
	}
	user_read_access_end();
	return true;
fault:
	user_read_access_end();
	return false;
}

/* Read code, within one page. @addr and @len are multiples of 32. */
bool unwind_read_text(struct unwind_reader *reader, unsigned long addr,
		      void *buf, unsigned int len)
{
	if (reader->user) {
		const struct unwind_mapping *mapping = unwind_mapping_at(reader, addr);

		return mapping->size && !mapping->device && read_user_text(addr, buf, len);
	}
	if (is_kernel_text(addr)) {
		memcpy(buf, (void *)addr, len);
		return true;
	}
	/* Outside text, a read might go to a device. */
	return __kernel_text_address(addr) &&
	       !copy_from_kernel_nofault(buf, (void *)addr, len);
}
