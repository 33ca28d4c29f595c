/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the code unwinder reads memory: without handling a fault, sleeping or
 * locking. A reader is valid only during a walk, under RCU and with page faults
 * disabled.
 *
 * A "run" is a series of stack reads between unwind_run_open() and
 * unwind_run_close(), which pay for enabling access only once.
 */
#ifndef _UNWIND_READER_H
#define _UNWIND_READER_H

#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/types.h>
#include <linux/uaccess.h>
#include <linux/unwind_code.h>
#include <unwind_mapping.h>
#include <linux/unwind_peek.h>

#ifdef CONFIG_HAVE_UNWIND_CODE_READS
#include <asm/unwind_reads.h>
#else
static __always_inline bool arch_unwind_reads_begin(const void __user *from, unsigned long size,
						    unsigned int *saved)
{
	return user_read_access_begin(from, size);
}

static __always_inline void arch_unwind_reads_end(unsigned int saved)
{
	user_read_access_end();
}

static __always_inline bool arch_unwind_read(unsigned long addr, unsigned int size,
					     unsigned long *value)
{
	if (size == sizeof(long))
		unsafe_get_user(*value, (unsigned long __user *)addr, fault);
	else
		unsafe_get_user(*value, (u32 __user *)addr, fault);
	return true;
fault:
	return false;
}
#endif

/**
 * struct unwind_stack - the bounds of a stack; for a user stack, of its mapping
 * @low: its lowest address
 * @size: its size
 * @shift: during a run in an old page, its kernel address minus its user address
 */
struct unwind_stack {
	unsigned long low;
	unsigned long size;
	unsigned long shift;
};

/*
 * The top of the main stack. The guard gap keeps other mappings at least
 * stack_guard_gap away, so addresses in that range need no VMA lookup.
 */
static __always_inline struct unwind_stack unwind_first_stack(const struct mm_struct *mm)
{
	unsigned long top = round_down(mm->start_stack, PAGE_SIZE) + PAGE_SIZE;

	return (struct unwind_stack) {
		top - stack_guard_gap, top > stack_guard_gap ? stack_guard_gap : 0
	};
}

#define UNWIND_HAS_OLD_PAGES	IS_ENABLED(CONFIG_UNWIND_CODE_OLD_PAGES)

/* See copies.c. Each costs the learner another walk, so there are few. */
struct unwind_copies {
	unsigned int nr;
	struct {
		unsigned long start;
		void *bytes;
	} parts[8];
};

/**
 * struct unwind_reader - the memory of the current task, or of the kernel
 * @stack: the stack last read, within which an address needs no mapping lookup
 * @user: read the task's memory, rather than the kernel's
 * @expects_old: a read has faulted, so pages further up the stack are probably old too
 * @access: state saved by arch_unwind_reads_begin()
 * @mappings: the mappings that have been looked up
 * @old_page: the old page that a run has open
 * @copies: where to read user memory that faults; NULL except in the learner
 * @faulted: if not 0, the last address in a user stack that could not be read
 */
struct unwind_reader {
	struct unwind_stack stack;
	bool user;
	bool expects_old;
	unsigned int access;
	struct unwind_mappings mappings;
	struct unwind_old_page old_page;
	struct unwind_copies *copies;
	unsigned long faulted;
};

bool unwind_read_block(struct unwind_reader *reader, unsigned long addr,
		       void *buf, unsigned int len);
bool unwind_read_old_word(struct unwind_reader *reader, unsigned long addr, unsigned int size,
			  unsigned long *value);
bool unwind_add_copy(struct unwind_copies *copies, unsigned long addr);
void unwind_free_copies(struct unwind_copies *copies);
bool unwind_read_copy(const struct unwind_reader *reader, unsigned long addr, void *buf,
		      unsigned int len);
bool unwind_read_copied(struct unwind_reader *reader, unsigned long addr, void *buf,
			unsigned int len);
bool unwind_retry_word(struct unwind_reader *reader, unsigned long addr, unsigned int size,
		       unsigned long *value);
bool unwind_read_text(struct unwind_reader *reader, unsigned long addr,
		      void *buf, unsigned int len);
bool unwind_read_unmapped(struct unwind_reader *reader, unsigned long addr,
			  void *buf, unsigned int len);
bool unwind_read_probed(const struct unwind_reader *reader, unsigned long addr,
			void *buf, unsigned int room);
bool unwind_undo_breakpoints(struct unwind_reader *reader, unsigned long addr, u8 *code,
			     unsigned int len);
bool unwind_share_mapping(struct unwind_reader *reader, unsigned long stack,
			  unsigned long addr);
bool unwind_enter_stack(struct unwind_reader *reader, unsigned long addr);
bool unwind_on_other_stack(struct unwind_reader *reader, unsigned long sp,
			   unsigned long addr);
bool unwind_is_init_text(const struct unwind_reader *reader, unsigned long addr);

/* Return: true if @addr can be read as a stack. @reader->stack is then the one that holds it. */
static __always_inline bool unwind_use_stack(struct unwind_reader *reader, unsigned long addr)
{
	return likely(addr - reader->stack.low < reader->stack.size) ||
	       unwind_enter_stack(reader, addr);
}

/* A breakpoint in user code can only be in a private copy of a page. */
static __always_inline bool unwind_may_have_breakpoints(struct unwind_reader *reader,
							unsigned long addr)
{
	return reader->user ? unwind_mapping_at(reader, addr)->copied : IS_ENABLED(CONFIG_KPROBES);
}

/* Are @a and @b both in the most recently used user mapping? */
static inline bool unwind_share_code(const struct unwind_reader *reader, unsigned long a,
				     unsigned long b)
{
	return reader->user && unwind_mapping_has(&reader->mappings.last, a) &&
	       unwind_mapping_has(&reader->mappings.last, b);
}

/* May @pc go in a chain, even if there is no code there? A user chain has only user addresses. */
static inline bool unwind_may_report(const struct unwind_reader *reader,
				     unsigned long pc)
{
	return pc && (!reader->user || pc < TASK_SIZE || in_gate_area_no_mm(pc));
}

/* Code is in the kernel's byte order. The host tests replace these to read other targets' code. */
static inline u16 unwind_reader_u16(const struct unwind_reader *reader, u16 raw)
{
	return raw;
}

static inline u32 unwind_reader_u32(const struct unwind_reader *reader, u32 raw)
{
	return raw;
}

/* A fault costs as much as a dozen frames. After the first, use the page tables instead. */
static __always_inline bool unwind_would_fault(const struct unwind_reader *reader)
{
	return UNWIND_HAS_OLD_PAGES && unlikely(reader->expects_old);
}

static __always_inline void unwind_note_fault(struct unwind_reader *reader)
{
	if (UNWIND_HAS_OLD_PAGES && reader->user)
		reader->expects_old = true;
}

/**
 * unwind_read_word - read a stack slot
 * @reader: the memory
 * @addr: the slot, which must be aligned to its size
 * @size: 4, or the size of a long
 * @value: the result, zero-extended
 *
 * Return: false if the slot is misaligned or cannot be read.
 */
static __always_inline bool unwind_read_word(struct unwind_reader *reader,
					     unsigned long addr,
					     unsigned int size,
					     unsigned long *value)
{
	bool is_long = sizeof(long) == sizeof(u32) || size == sizeof(long);
	u32 word;

	/* Some architectures would emulate a misaligned access, or send a signal. */
	if (addr & (is_long ? sizeof(long) - 1 : sizeof(u32) - 1))
		return false;
	if (!unwind_use_stack(reader, addr))
		return false;

	if (!reader->user) {
		if (is_long)
			*value = READ_ONCE_NOCHECK(*(unsigned long *)addr);
		return is_long;
	}
	if (unwind_would_fault(reader) && unwind_read_old_word(reader, addr, size, value))
		return true;
	if (is_long && !__get_user(*value, (unsigned long __user *)addr))
		return true;
	if (!is_long && !__get_user(word, (u32 __user *)addr)) {
		*value = word;
		return true;
	}
	unwind_note_fault(reader);
	return unwind_retry_word(reader, addr, size, value);
}

/*
 * Begin a run of reads from @stack, a copy of @reader->stack.
 *
 * @user is a constant, and true to read through the task's own mapping. If it
 * is false, this is either a kernel stack or a user stack in old pages. For the
 * latter, @stack is narrowed to the page that holds @addr.
 *
 * User access may be enabled, so call only inline code until
 * unwind_run_close().
 */
static __always_inline bool unwind_run_open(struct unwind_reader *reader,
					    struct unwind_stack *stack, bool user,
					    unsigned long addr)
{
	stack->shift = 0;
	if (user)
		return arch_unwind_reads_begin((void __user *)stack->low, stack->size,
					       &reader->access);
	if (!unwind_would_fault(reader))
		return true;

	/* This fails for a huge page. Then go back to ordinary reads, which may well work. */
	reader->expects_old = addr - stack->low < stack->size &&
			      unwind_open_old_page(&reader->old_page, addr);
	stack->low = addr & PAGE_MASK;
	stack->size = PAGE_SIZE;
	stack->shift = (unsigned long)reader->old_page.bytes - stack->low;
	return reader->expects_old;
}

/* End a run. Return: false if its page was unmapped meanwhile, so its data must be dropped. */
static __always_inline bool unwind_run_close(struct unwind_reader *reader, bool user)
{
	if (user)
		arch_unwind_reads_end(reader->access);
	return user || !unwind_would_fault(reader) || unwind_close_old_page(&reader->old_page);
}

static __always_inline bool unwind_get_opened(const struct unwind_stack *stack, bool user,
					      unsigned long addr, unsigned int size,
					      unsigned long *value)
{
	if (user)
		return arch_unwind_read(addr, size, value);
#ifdef CONFIG_UNWIND_CODE_OLD_PAGES
	__get_kernel_nofault(value, (void *)addr + stack->shift, unsigned long, fault);
	return true;
fault:
	return false;
#else
	*value = READ_ONCE_NOCHECK(*(unsigned long *)addr);
	return true;
#endif
}

/*
 * Return: true if *@addr is within the first @room bytes of the stack.
 *
 * A task controls these addresses, so the check must also hold under
 * speculation. Mask the offset rather than the address: array_index_nospec()
 * gives 0 for an index with the top bit set.
 */
static __always_inline bool unwind_clamp_to_stack(const struct unwind_stack *stack, bool user,
						  unsigned long *addr, unsigned long room)
{
	unsigned long offset = *addr - stack->low;

	if (offset >= room)
		return false;
	/* It is enough to stay in user space, which the architecture's read or a mask ensures. */
	if (user && IS_ENABLED(CONFIG_HAVE_UNWIND_CODE_READS))
		return true;
	if (user && __builtin_constant_p(TASK_SIZE_MAX) && !(TASK_SIZE_MAX & (TASK_SIZE_MAX - 1)))
		*addr &= TASK_SIZE_MAX - 1;
	else if (user || UNWIND_HAS_OLD_PAGES)
		*addr = stack->low + array_index_nospec(offset, room);
	return true;
}

/*
 * Like unwind_read_word(), but during a run. @addr must be aligned. @user and
 * @size are constants.
 */
static __always_inline bool
unwind_read_opened(const struct unwind_stack *stack, bool user,
		   unsigned long addr, unsigned int size, unsigned long *value)
{
	return unwind_clamp_to_stack(stack, user, &addr, stack->size) &&
	       unwind_get_opened(stack, user, addr, size, value);
}

/* The same for two slots, the second a small @offset above the first. */
static __always_inline bool
unwind_read_opened_pair(const struct unwind_stack *stack, bool user,
			unsigned long addr, unsigned long offset, unsigned int size,
			unsigned long *first, unsigned long *second)
{
	return unwind_clamp_to_stack(stack, user, &addr, stack->size - offset) &&
	       unwind_get_opened(stack, user, addr, size, first) &&
	       unwind_get_opened(stack, user, addr + offset, size, second);
}

#endif /* _UNWIND_READER_H */
