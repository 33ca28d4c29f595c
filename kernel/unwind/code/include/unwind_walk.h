/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code unwinder's walk: from a set of registers to a chain of addresses.
 */
#ifndef _UNWIND_WALK_H
#define _UNWIND_WALK_H

#include <linux/types.h>
#include <unwind_insn.h>
#include <unwind_reader.h>

/* Why a walk ended. */
enum unwind_end {
	UNWIND_END_NONE,	/* the walk has not ended */
	UNWIND_END_COMPLETE,	/* at the outermost frame */
	UNWIND_END_FULL,	/* no room for another entry */
	UNWIND_END_NO_TEXT,	/* the code cannot be read */
	UNWIND_END_NO_STACK,	/* a stack slot cannot be read */
	UNWIND_END_NO_RULE,	/* the code does not show where the caller is */
	UNWIND_END_BUDGET,	/* out of work, or of stack switches */
	UNWIND_END_CHECK,	/* the result failed a check, so is not the caller */
	UNWIND_NR_ENDS
};

/* The "site" of a pc: whether its frame is ordinary, or what special handling it needs. */
enum unwind_site {
	UNWIND_SITE_CODE,	/* ordinary code, to be followed */
	UNWIND_SITE_OUTERMOST,	/* the start of a program or thread */
	UNWIND_SITE_HIDDEN,	/* a tracer's trampoline, in place of a return address */
	UNWIND_SITE_NEW_STACK,	/* it has loaded sp, and its caller is on another stack */
	UNWIND_SITE_INJECTED,	/* a call injected by a signal handler; it has a rule */
	UNWIND_SITE_ARCH,	/* and up to 127: signal and exception frames */
};

/**
 * struct unwind_frame - the registers of one frame
 * @pc: the interrupted instruction or the return address, with any mode bit
 * @known: a bit for each valid entry in @regs; sp is always valid
 * @interrupted: @pc is any instruction, rather than a return address
 * @detached: the callee's frame size was unknown, so sp may be wrong. Only a frame record
 *	can lead to the caller.
 * @pc_slot: the stack address that @pc was read from, or 0. The walk sets this.
 * @regs: indexed by the decoder's register numbers
 * @in_saved: with @interrupted, a bit for each further register that is valid in @saved
 * @saved: registers saved by an exception. Few rules need them, so they are not copied.
 */
struct unwind_frame {
	unsigned long pc;
	u32 known;
	bool interrupted;
	bool detached;
	unsigned long pc_slot;
	unsigned long regs[UNWIND_NR_REGS];
	u32 in_saved;
	const unsigned long *saved;
};

/**
 * struct unwind_record_cursor - a place in the chain of frame records
 * @addr: the next record
 * @nr_passed: records before it, from the sampled frame pointer on
 */
struct unwind_record_cursor {
	unsigned long addr;
	unsigned int nr_passed;
};

/* How much a walk does for a frame that has no rule yet. */
enum unwind_mode {
	UNWIND_LOOK_UP,		/* checks the call, but does not search */
	UNWIND_LOOK_AHEAD,	/* searches, and caches the rule if there is room */
	UNWIND_LEARN,		/* takes no shortcut, and may allocate memory */
};

/**
 * struct unwind_wanted - a search that a walk could not finish
 * @pc: where it starts, or 0 for none
 * @ra: the return address register there, or 0
 * @interrupted: @pc is any instruction, rather than a return address
 * @is_promising: it is in a file's code, and no long search has failed nearby
 */
struct unwind_wanted {
	unsigned long pc;
	unsigned long ra;
	bool interrupted;
	bool is_promising;
};

#define UNWIND_MAX_HOT	4

struct pt_regs;
struct unwind_search;
struct unwind_store;
struct unwind_walk;

/**
 * struct unwind_walk_ops - an architecture's part in a walk
 * @begin: set &unwind_walk.isa and &unwind_walk.frame from a sample's registers.
 *	Returns false if the chain must end at that frame's pc. If &unwind_walk.store
 *	is NULL, only the pc is wanted, and there is no reader. The others are optional.
 * @adapt: change &unwind_walk.isa, if need be, once the walk has moved to another stack.
 *	Called only with a back chain.
 * @retry: begin again with an isa that has other registers in &unwind_isa.fp, after a
 *	user walk that has found no rule or has set &unwind_walk.lost_register. Returns false
 *	if none would help.
 * @enter_runtime: the back chain ends at the walk's frame. If a language runtime has made that
 *	frame, set &unwind_walk.isa and the runtime's frame pointer, and return true.
 * @classify: the enum unwind_site of @pc. It is called on a table miss, before any other
 *	check, and the answer is cached, so it must hold for every frame at @pc. Reads
 *	from @text may fail, and always do if the walk is saving work by using a frame
 *	record.
 * @cross: replace &unwind_walk.frame, whose site is %UNWIND_SITE_ARCH or above, with the
 *	frame that it interrupted or was called from. Returns %UNWIND_END_NONE to go on.
 *	If sp does not increase, that counts as a stack switch. %UNWIND_END_CHECK means
 *	that there is no such frame, and removes the return address that led here from the
 *	chain.
 * @reveal: the original return address of a %UNWIND_SITE_HIDDEN frame, or 0
 * @fallback: fill in a rule for a frame whose code gives none. Its result is checked like
 *	any other.
 * @callee: the target of the indirect call that entered the interrupted function, if the
 *	registers prove it; else 0
 * @goroutine: the address of Go's running goroutine, where no register holds it
 */
struct unwind_walk_ops {
	bool (*begin)(struct unwind_walk *walk, struct pt_regs *regs);
	void (*adapt)(struct unwind_walk *walk);
	bool (*retry)(struct unwind_walk *walk, struct pt_regs *regs);
	bool (*enter_runtime)(struct unwind_walk *walk);
	unsigned int (*classify)(struct unwind_walk *walk,
				 struct unwind_text *text, unsigned long pc,
				 bool interrupted);
	enum unwind_end (*cross)(struct unwind_walk *walk, unsigned int site);
	unsigned long (*reveal)(struct unwind_walk *walk);
	bool (*fallback)(struct unwind_walk *walk, struct unwind_rule *rule);
	unsigned long (*callee)(struct unwind_walk *walk, struct unwind_text *text);
	unsigned long (*goroutine)(struct unwind_walk *walk);
};

/**
 * struct unwind_walk - one walk up a stack
 * @isa: the instruction set
 * @ops: the architecture's hooks
 * @store: the tables of rules
 * @search: working memory that no other walk is using
 * @user: the uid whose tables to use, or %UNWIND_USER_KERNEL
 * @mode: an enum unwind_mode
 * @unfinished: it met something that a walk in %UNWIND_LEARN mode could learn
 * @budget: the work that it may still do
 * @cursor: for @ops to keep their place in a tracer's list; starts as NULL
 * @graph_index: likewise, for the function graph tracer; starts as 0
 * @end: why the walk ended
 * @misses: the number of searches made
 * @nr_kept: the number of results cached that will save later samples a search
 * @absent: if not 0, an address that was needed but is not in memory
 * @nr_hot: entries in @hot_pcs
 * @hot_pcs: addresses in functions that the learner should flood
 * @wanted: the first search that ran out of budget
 * @record_steps: frames that were unwound by their frame record
 * @hurried_from: the length of the chain when the walk first took a shortcut, to save
 *	work or because of a temporary failure; else 0. Another walk may differ from there
 *	on.
 * @lost_register: the walk may have ended for lack of a register that rules do not
 *	restore
 * @records: how far the frame records have been followed
 * @last_run: with a back chain, the sp at which the fast path last stopped, and its link
 * @reader: the memory
 * @frame: the current frame
 */
struct unwind_walk {
	const struct unwind_isa *isa;
	const struct unwind_walk_ops *ops;
	struct unwind_store *store;
	struct unwind_search *search;
	u32 user;
	u8 mode;
	bool unfinished;
	unsigned int budget;
	void *cursor;
	int graph_index;
	enum unwind_end end;
	unsigned int misses;
	unsigned int nr_kept;
	unsigned long absent;
	unsigned int nr_hot;
	unsigned long hot_pcs[UNWIND_MAX_HOT];
	struct unwind_wanted wanted;
	unsigned int record_steps;
	unsigned int hurried_from;
	bool lost_register;
	struct unwind_record_cursor records;
	struct {
		unsigned long sp, link;
	} last_run;
	struct unwind_reader reader;
	struct unwind_frame frame;
};

/* Reset the totals, once for each sample. The caller must set the store, search and user. */
static inline void unwind_walk_prepare(struct unwind_walk *walk, enum unwind_mode mode,
				       unsigned int budget)
{
	walk->mode = mode;
	walk->unfinished = false;
	walk->budget = budget;
	walk->misses = 0;
	walk->nr_kept = 0;
	walk->record_steps = 0;
	walk->absent = 0;
	walk->nr_hot = 0;
	walk->wanted.pc = 0;
	unwind_mappings_forget(&walk->reader.mappings);
}

static inline void unwind_spend(struct unwind_walk *walk, unsigned int work)
{
	walk->budget = walk->budget > work ? walk->budget - work : 0;
}

static inline void unwind_frame_set(struct unwind_frame *frame,
				    unsigned int reg, unsigned long value)
{
	frame->regs[reg] = value;
	frame->known |= 1U << reg;
}

static inline bool unwind_frame_get(const struct unwind_frame *frame, unsigned int reg,
				    unsigned long *value)
{
	if (frame->known & 1U << reg)
		*value = frame->regs[reg];
	else if (frame->interrupted && frame->in_saved & 1U << reg)
		*value = frame->saved[reg];
	else
		return false;
	return true;
}

/* Move the walk to a caller of which only @pc and @sp are known. @pc was read from @slot. */
static inline void unwind_frame_return(struct unwind_walk *walk, unsigned long pc,
				       unsigned long slot, unsigned long sp)
{
	struct unwind_frame *frame = &walk->frame;

	frame->pc = pc;
	frame->pc_slot = slot;
	frame->interrupted = false;
	frame->detached = false;
	frame->known = 0;
	unwind_frame_set(frame, walk->isa->sp, sp);
}

/* Mark @frame as interrupted, where no exception has saved its other registers. */
static inline void unwind_frame_resume(struct unwind_frame *frame)
{
	frame->interrupted = true;
	frame->in_saved = 0;
}

#define UNWIND_MAX_RUNTIME_FRAME	4096

static inline bool unwind_runtime_link_is_near(unsigned long record, unsigned long link)
{
	return link - record - 1 < UNWIND_MAX_RUNTIME_FRAME;
}

bool unwind_is_runtime_record(struct unwind_walk *walk, unsigned long sp, unsigned long fp);
void unwind_runtime_record_rule(const struct unwind_isa *isa, struct unwind_rule *rule);
bool unwind_rule_by_runtime_record(struct unwind_walk *walk, struct unwind_rule *rule);

unsigned int unwind_walk_run(struct unwind_walk *walk, u64 *ips, unsigned int max);

#endif /* _UNWIND_WALK_H */
