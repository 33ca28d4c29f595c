// SPDX-License-Identifier: GPL-2.0
/*
 * The frames of V8 and of HotSpot's interpreter, whose code has no path to a plain return.
 *
 *			| lr                 |
 *	r11 ->		| caller's r11       |
 *			| the runtime's data |
 *
 * Other generated code leaves r11 as its caller set it, and a step by that record would leave
 * callers out. So the runtime's data must show that the record belongs to this frame.
 */
#include <linux/sizes.h>

#include "abi.h"

#define MAX_RECORD_GAP		SZ_8K

/* Words from r11. V8 has a context, a function and a count there, or else a frame type. */
#define V8_CONTEXT		-1
#define V8_FUNCTION		-2
#define V8_NR_ARGUMENTS		-3
#define V8_POINTER_TAG		1
#define V8_MAX_FRAME_TYPE	64

#define HOTSPOT_CALLER_SP	-1
#define HOTSPOT_CALL_SP		-2	/* 0 unless the method is calling another */
#define HOTSPOT_METHOD		-3
#define HOTSPOT_LOCALS		-7
#define HOTSPOT_FIXED_WORDS	9
#define HOTSPOT_REG_LOCALS	8
#define HOTSPOT_REG_METHOD	9
/* ldr sp, [r11, #-8]: where a call returns to. No call instruction comes before it. */
#define HOTSPOT_AFTER_CALL	0xe51bd008
/* str r4, [r11, #-8]: the last instruction before the jump to a callee. */
#define HOTSPOT_BEFORE_CALL	0xe50b4008

static bool read_word_at(struct unwind_walk *walk, unsigned long fp, int index,
			 unsigned long *value)
{
	return unwind_read_word(&walk->reader, fp + index * sizeof(u32), sizeof(u32), value);
}

static bool is_v8_frame(struct unwind_walk *walk, unsigned long fp)
{
	unsigned long word;

	if (!read_word_at(walk, fp, V8_CONTEXT, &word))
		return false;
	if (!(word & V8_POINTER_TAG))
		return word - 1 < V8_MAX_FRAME_TYPE;
	return read_word_at(walk, fp, V8_FUNCTION, &word) && word & V8_POINTER_TAG &&
	       read_word_at(walk, fp, V8_NR_ARGUMENTS, &word) && word < SZ_64K;
}

static bool register_has_slot(struct unwind_walk *walk, unsigned int reg, unsigned long fp,
			      int index)
{
	unsigned long value, word;

	return unwind_frame_get(&walk->frame, reg, &value) &&
	       read_word_at(walk, fp, index, &word) && word == value;
}

/* The C++ runtime calls generated stubs too, and leaves r11 as the interpreter has set it. */
static bool may_be_in_stub(struct unwind_walk *walk, unsigned long fp)
{
	unsigned long lr;

	if (register_has_slot(walk, HOTSPOT_REG_LOCALS, fp, HOTSPOT_LOCALS) &&
	    register_has_slot(walk, HOTSPOT_REG_METHOD, fp, HOTSPOT_METHOD))
		return false;
	return !unwind_frame_get(&walk->frame, ARM_REG_LR, &lr) ||
	       unwind_is_compiled(unwind_text_kind(&walk->reader, lr));
}

static bool has_insn_at(struct unwind_text *text, unsigned long addr, u32 wanted)
{
	u32 insn;

	return unwind_text_u32(text, addr, &insn) && insn == wanted;
}

/* Is the pc in the interpreter, and so near a call that the call's sp is already or still set? */
static bool is_at_hotspot_call(const struct unwind_frame *frame, struct unwind_text *text)
{
	return has_insn_at(text, frame->pc, HOTSPOT_AFTER_CALL) ||
	       (frame->interrupted &&
		(has_insn_at(text, frame->pc - 2 * sizeof(u32), HOTSPOT_AFTER_CALL) ||
		 has_insn_at(text, frame->pc - sizeof(u32), HOTSPOT_AFTER_CALL) ||
		 has_insn_at(text, frame->pc - sizeof(u32), HOTSPOT_BEFORE_CALL)));
}

/* Return: true if @fp is at a frame of the interpreter's, which has these two values. */
static bool read_hotspot_frame(struct unwind_walk *walk, unsigned long fp,
			       unsigned long *caller_sp, unsigned long *call_sp)
{
	unsigned long locals;

	return fp - walk->frame.regs[ARM_REG_SP] >= HOTSPOT_FIXED_WORDS * sizeof(u32) &&
	       read_word_at(walk, fp, HOTSPOT_CALLER_SP, caller_sp) &&
	       *caller_sp - fp - 1 < MAX_RECORD_GAP &&
	       read_word_at(walk, fp, HOTSPOT_LOCALS, &locals) &&
	       locals - fp - 1 < MAX_RECORD_GAP &&
	       read_word_at(walk, fp, HOTSPOT_CALL_SP, call_sp);
}

/* Return: the caller's sp, or 0 if the frame is not the interpreter's. */
static unsigned long hotspot_caller_sp(struct unwind_walk *walk, struct unwind_text *text,
				       unsigned long fp)
{
	unsigned long caller_sp, call_sp;

	if (!read_hotspot_frame(walk, fp, &caller_sp, &call_sp))
		return 0;
	/* The pc may be in a callee that is compiled, or that has no frame yet. */
	if (call_sp)
		return is_at_hotspot_call(&walk->frame, text) ? caller_sp : 0;
	return walk->frame.interrupted && may_be_in_stub(walk, fp) ? 0 : caller_sp;
}

/* Return: true if the frame is in generated code, and r11 may point at a record. */
static bool get_jit_fp(struct unwind_walk *walk, unsigned long *fp)
{
	const struct unwind_frame *frame = &walk->frame;

	return !arm_is_thumb(frame->pc) && unwind_frame_get(frame, ARM_REG_FP, fp) &&
	       *fp - frame->regs[ARM_REG_SP] < MAX_RECORD_GAP &&
	       unwind_text_kind(&walk->reader, frame->pc) == UNWIND_TEXT_MUTABLE;
}

/*
 * HotSpot's adapters and method entries move sp as they please, and have no path to a return.
 * But if the interpreter has just called the frame, it has kept the sp of that call.
 *
 * Return: true if so. @rule, which is that of a leaf, then leads to the interpreter.
 */
bool arm_rule_below_hotspot(struct unwind_walk *walk, struct unwind_rule *rule)
{
	unsigned long fp, caller_sp, call_sp;
	struct unwind_text text __uninitialized;

	unwind_text_init(&text, &walk->reader);
	if (!get_jit_fp(walk, &fp) ||
	    !has_insn_at(&text, walk->frame.regs[ARM_REG_LR], HOTSPOT_AFTER_CALL) ||
	    !read_hotspot_frame(walk, fp, &caller_sp, &call_sp) || !call_sp || call_sp >= fp ||
	    is_at_hotspot_call(&walk->frame, &text))
		return false;
	rule->cfa = (struct unwind_loc) { UNWIND_FROM_SLOT | ARM_REG_FP, HOTSPOT_CALL_SP };
	return true;
}

/* Return: the caller's sp, if the walk's frame is one of these; else 0. */
unsigned long arm_jit_caller_sp(struct unwind_walk *walk, struct unwind_text *text)
{
	const struct unwind_frame *frame = &walk->frame;
	unsigned long fp, link;

	if (!get_jit_fp(walk, &fp) || !read_word_at(walk, fp, 0, &link))
		return 0;
	/* V8 has built its frame by the time that it makes a call. */
	if (!frame->interrupted && link - fp - 1 < MAX_RECORD_GAP && is_v8_frame(walk, fp) &&
	    is_v8_frame(walk, link))
		return fp + 2 * sizeof(u32);
	return hotspot_caller_sp(walk, text, fp);
}

enum unwind_end arm_leave_jit(struct unwind_walk *walk)
{
	unsigned long fp = walk->frame.regs[ARM_REG_FP], sp, link, ra;
	struct unwind_text text __uninitialized;

	unwind_text_init(&text, &walk->reader);
	sp = arm_jit_caller_sp(walk, &text);
	if (!sp || !read_word_at(walk, fp, 0, &link) || !read_word_at(walk, fp, 1, &ra))
		return UNWIND_END_NO_STACK;
	unwind_frame_return(walk, ra, fp + sizeof(u32), sp);
	unwind_frame_set(&walk->frame, ARM_REG_FP, link);
	return UNWIND_END_NONE;
}
