/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The Power ISA, for the code unwinder. This header is also built on the host.
 */
#ifndef _ASM_POWERPC_UNWIND_ISA_H
#define _ASM_POWERPC_UNWIND_ISA_H

#include <unwind_walk.h>

/*
 * GPRs keep their hardware numbers. The unwinder never needs r2 and r13, the
 * TOC and thread pointers, so it reuses those numbers for a temporary and for
 * LR.
 */
#define UNWIND_PPC_SP		1
#define UNWIND_PPC_SCRATCH	2
#define UNWIND_PPC_LR		13
#define UNWIND_PPC_GO_OLD_SP	15
#define UNWIND_PPC_FP		31

/* Go and V8 are 64-bit only, and a 32-bit kernel leaves their code out. */
#ifdef CONFIG_PPC32
#define UNWIND_PPC_RUNTIMES	0
#else
#define UNWIND_PPC_RUNTIMES	1
#endif

/* Places where following the code, or the back chain, would go wrong. */
enum unwind_ppc_site {
	/* In a register save or restore helper, which has no frame. */
	UNWIND_PPC_HELPER = UNWIND_SITE_ARCH,
	/* Just after the call to a helper that saves LR from r0. */
	UNWIND_PPC_AFTER_HELPER,
	/* After a call to _mcount(), made before the frame is pushed. */
	UNWIND_PPC_AFTER_MCOUNT,
	/* Likewise, but the return address was only in r0, and cannot be recovered. */
	UNWIND_PPC_CALLER_LOST,
	/* Go has called the vDSO on its system stack, and keeps its sp in r15. */
	UNWIND_PPC_GO_VDSO,
	/* The user and kernel walkers number their additions from here. */
	UNWIND_PPC_NR_SITES
};

/* 32-bit System V, and 64-bit ELFv1 and ELFv2. */
extern const struct unwind_isa unwind_isa_ppc32;
extern const struct unwind_isa unwind_isa_ppc64;
extern const struct unwind_isa unwind_isa_ppc64_go;
extern const struct unwind_isa unwind_isa_ppc64_v8;

/* Set up @frame as interrupted, with its GPRs at @gprs. Those in @lost are invalid. */
static inline void unwind_ppc_interrupt(struct unwind_frame *frame, const unsigned long *gprs,
					u32 lost)
{
	frame->interrupted = true;
	frame->saved = gprs;
	frame->in_saved = ~(lost | 1U << UNWIND_PPC_LR);
	frame->regs[UNWIND_PPC_SP] = gprs[UNWIND_PPC_SP];
	frame->regs[UNWIND_PPC_FP] = gprs[UNWIND_PPC_FP];
	frame->regs[UNWIND_PPC_GO_OLD_SP] = gprs[UNWIND_PPC_GO_OLD_SP];
	frame->known = 1U << UNWIND_PPC_SP | 1U << UNWIND_PPC_FP;
}

void unwind_ppc_adapt_by_stack(struct unwind_walk *walk);

/*
 * Telling Go's or V8's frames from C's takes a read of the stack, which is needless
 * if the registers rule both out: Go keeps r0 at zero, and V8 keeps r31 a little
 * above sp. In a system call, recognised by r12 not being saved, r0 is the call's
 * number and says nothing.
 */
static inline bool unwind_ppc_may_be_in_runtime(const struct unwind_frame *frame)
{
	return UNWIND_PPC_RUNTIMES &&
	       (!(frame->in_saved & 1U << 12) || !frame->interrupted || !frame->saved[0] ||
		unwind_runtime_link_is_near(frame->regs[UNWIND_PPC_SP],
					    frame->saved[UNWIND_PPC_FP]));
}

static inline void unwind_ppc_adapt_to_runtime(struct unwind_walk *walk)
{
	if (unwind_ppc_may_be_in_runtime(&walk->frame))
		unwind_ppc_adapt_by_stack(walk);
}

bool unwind_ppc_enter_v8(struct unwind_walk *walk);
bool unwind_ppc_has_met_v8(struct unwind_walk *walk, const unsigned long *gprs);
bool unwind_ppc_rule_in_v8(struct unwind_walk *walk, struct unwind_rule *rule);

/* The parts of the classify() and cross() hooks that user and kernel walks share */
unsigned int unwind_ppc_classify(struct unwind_walk *walk,
				 struct unwind_text *text, unsigned long pc,
				 bool interrupted);
enum unwind_end unwind_ppc_cross(struct unwind_walk *walk, unsigned int site);

enum unwind_end unwind_ppc_return(struct unwind_walk *walk, unsigned long cfa);

#endif /* _ASM_POWERPC_UNWIND_ISA_H */
