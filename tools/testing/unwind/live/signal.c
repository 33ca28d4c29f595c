// SPDX-License-Identifier: GPL-2.0
/* From a signal handler's return address to the code that the signal interrupted. */
#include <string.h>

#include "code.h"
#include "unwinding.h"

#define MIPS_LI_V0	0x24020000
#define POWERPC_LR	65
#define ARM_THUMB_FLAG	5

/* Where the kernel puts the registers, from the sp at the trampoline. */
struct trampoline {
	unsigned int syscall;
	unsigned int regs, pc;
	const uint8_t *order;	/* their DWARF numbers, if those do not ascend */
	unsigned int nr_regs, reg_size;
};

static const uint8_t x86_64_order[] = { 8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7 };
static const struct trampoline x86_64_trampoline = { 15, 40, 168, x86_64_order, 16, 8 };
static const uint8_t i386_order[] = { 7, 6, 5, 4, 3, 2, 1, 0 };
static const struct trampoline i386_trampoline = { 173, 176, 216, i386_order, 8, 4 };
static const struct trampoline mips_trampolines[] = {
	{ 4119, 40, 32, NULL, 32, 8 },	/* o32 sigreturn */
	{ 4193, 192, 184, NULL, 32, 8 },	/* o32 rt_sigreturn */
	{ 5211, 192, 768, NULL, 32, 8 },	/* n64 */
	{ 6211, 176, 752, NULL, 32, 8 },	/* n32 */
};

static const struct trampoline arm_trampolines[] = {
	{ 119, 32, 92, NULL, 15, 4 },
	{ 173, 160, 220, NULL, 15, 4 },
};

/* "mov r7, #n; svc 0": in A32, and in Thumb with movs or mov.w. */
static const struct trampoline *starts_on_arm(const struct image *image, uint64_t addr)
{
	uint64_t code = image_number(image, addr & ~1ULL, 8);

	for (const struct trampoline *each = arm_trampolines; each < arm_trampolines + 2; each++)
		if (code == (0xef000000e3a07000 | each->syscall) ||
		    (uint32_t)code == (0xdf002700 | each->syscall) ||
		    (code & 0xffffffffffff) == (0xdf000700f04f | each->syscall << 16))
			return each;
	return NULL;
}

static const struct trampoline *starts_at(const struct image *image, uint64_t addr)
{
	static const uint8_t x86_64_code[] = { 0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05 };
	static const uint8_t i386_code[] = { 0xb8, 173, 0, 0, 0, 0xcd, 0x80 };
	uint8_t code[sizeof(x86_64_code)] = {};

	if (image->header.e_machine == EM_ARM)
		return starts_on_arm(image, addr);
	if (image->header.e_machine == EM_X86_64) {
		image_read(image, addr, code, sizeof(code));
		return memcmp(code, x86_64_code, sizeof(code)) ? NULL : &x86_64_trampoline;
	}
	if (image->header.e_machine == EM_386) {
		image_read(image, addr, code, sizeof(i386_code));
		return memcmp(code, i386_code, sizeof(i386_code)) ? NULL : &i386_trampoline;
	}
	if (image->header.e_machine != EM_MIPS || image_number(image, addr + 4, 4) != MIPS_SYSCALL)
		return NULL;
	for (size_t i = 0; i < sizeof(mips_trampolines) / sizeof(*mips_trampolines); i++)
		if (image_number(image, addr, 4) == (MIPS_LI_V0 | mips_trampolines[i].syscall))
			return &mips_trampolines[i];
	return NULL;
}

/* Those of musl, Go and MIPS have no table, so they are known by their two instructions. */
const struct trampoline *find_trampoline(const struct site *site, bool interrupted)
{
	unsigned int machine = site->image->header.e_machine;
	unsigned int to_syscall = machine == EM_MIPS ? 4 : machine == EM_386 ? 5 : 7;
	const struct trampoline *found = starts_at(site->image, site->pc);

	if (found || !interrupted)
		return found;
	if (machine == EM_ARM)
		return starts_at(site->image, site->pc - 2) ?: starts_at(site->image, site->pc - 4);
	return starts_at(site->image, site->pc - to_syscall) ?:
	       starts_at(site->image, site->pc - to_syscall - (machine == EM_MIPS ? 4 : 2));
}

static bool restore_by_layout(const struct unwinding *u, const struct trampoline *layout,
			      struct frame *frame)
{
	unsigned int size = layout->reg_size;
	uint64_t value, status;

	for (unsigned int i = 0; i < layout->nr_regs; i++) {
		if (!load_sized(u, sp_of(u) + layout->regs + size * i, size, &value))
			return false;
		frame_set(frame, layout->order ? layout->order[i] : i, value);
	}
	if (!load_sized(u, sp_of(u) + layout->pc, size, &value))
		return false;
	/* The Thumb bit is in the status register, which comes next. */
	if (u->syntax->machine == EM_ARM && load(u, sp_of(u) + layout->pc + size, &status))
		value |= status >> ARM_THUMB_FLAG & 1;
	frame_set(frame, LIVE_PC, value);
	if (u->syntax->link >= 0)
		frame_set(frame, LIVE_LINK, frame->regs[u->syntax->link]);
	return true;
}

static bool restore_by_table(const struct unwinding *u, const struct site *site,
			     struct frame *frame)
{
	uint64_t cfa, value;

	if (!evaluate_cfa(u, site->rules, &cfa))
		return false;
	frame_set(frame, u->syntax->sp, cfa);
	for (int reg = 0; reg < CFI_RA; reg++)
		if (evaluate_register(u, site->rules, reg, cfa, &value))
			frame_set(frame, reg, value);
	if (u->syntax->from_link && evaluate_register(u, site->rules, POWERPC_LR, cfa, &value))
		frame_set(frame, LIVE_LINK, value);
	if (!evaluate_register(u, site->rules, site->row.ra_column, cfa, &value))
		return false;
	frame_set(frame, LIVE_PC, value);
	return true;
}

enum step step_signal(struct unwinding *u, const struct site *site)
{
	struct frame frame = { .interrupted = true };
	uint64_t word;

	if (site->trampoline ? !restore_by_layout(u, site->trampoline, &frame) :
			       !restore_by_table(u, site, &frame))
		return STEP_LOST;
	u->frame = frame;
	/* The handler may have a stack of its own. */
	u->out_of_sight |= !load(u, sp_of(u), &word);
	return STEP_ON;
}
