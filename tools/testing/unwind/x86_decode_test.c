// SPDX-License-Identifier: GPL-2.0
/*
 * The x86 decoder's short cuts, against the long way; and the code it knows.
 */
#include <stdio.h>
#include <string.h>

#include <arch/x86/kernel/unwind/decode.h>
#include <arch/x86/kernel/unwind/decode_fields.h>

#undef SP
#undef BP
#include "x86_frames.h"

#undef CODE
#define CODE(bytes)	((struct code) { bytes, sizeof(bytes) - 1 })
#define AT		(HARNESS_TEXT + 64)

struct code {
	const void *bytes;
	unsigned int size;
};

static u8 memory[256];
static const struct unwind_region region = { HARNESS_TEXT, sizeof(memory), memory };
static struct unwind_reader reader = { &region, 1 };
static struct unwind_text text;

static void load(struct code code)
{
	memset(memory, 0xcc, sizeof(memory));
	memcpy(&memory[AT - HARNESS_TEXT], code.bytes, code.size);
	unwind_text_init(&text, &reader);
}

/* Many vector opcodes exist with only some prefixes, or only some reg fields. */
static bool is_undefined(const struct unwind_isa *isa, const u8 *code)
{
	struct x86_fields quick = {};
	struct insn insn;

	if (!x86_split_common(code, x86_is_64bit(isa), &quick) || quick.map != X86_MAP_0F ||
	    !(x86_forms[X86_MAP_0F][quick.opcode] & FORM_MODRM) ||
	    insn_decode(&insn, code, MAX_INSN_SIZE,
			x86_is_64bit(isa) ? INSN_MODE_64 : INSN_MODE_32))
		return false;
	return !insn.modrm.nbytes ||
	       (quick.opcode >= 0x71 && quick.opcode <= 0x73 && !insn.immediate.nbytes);
}

static bool splits_alike(const struct unwind_isa *isa, const u8 *code)
{
	struct x86_fields quick = {}, full = {};

	if (!x86_split_common(code, isa->word_size == 8, &quick))
		return true;
	/* What insn_decode() finds invalid is never run. */
	if (!x86_split_any(code, MAX_INSN_SIZE, isa->word_size == 8, &full))
		return true;
	return quick.len == full.len && quick.opcode == full.opcode &&
	       quick.map == full.map && quick.imm == full.imm && quick.disp == full.disp;
}

/* What is skimmed must neither change the flow nor sp, and lose no clobber. */
static bool skims_alike(const struct unwind_isa *isa, const u8 *code)
{
	struct unwind_insn insn;
	unsigned long end;
	u32 clobbers, written;
	int i;

	load((struct code) { code, MAX_INSN_SIZE });
	if (!unwind_decode(isa, &text, AT, &insn))
		return false;
	end = isa->skim(&text, AT, AT + 1, &clobbers);
	if (end == AT)
		return true;

	written = insn.clobbers;
	for (i = 0; i < insn.nr_ops; i++)
		if (insn.ops[i].kind != UNWIND_OP_STORE)
			written |= 1U << insn.ops[i].reg;
	return end == AT + insn.len && insn.flow == UNWIND_FLOW_NEXT &&
	       clobbers == written && !(written & 1U << UNWIND_X86_SP);
}

static unsigned int count_failures(const struct unwind_isa *isa,
				   bool (*check)(const struct unwind_isa *, const u8 *))
{
	static const char *const starts[] = {
		"", "\x48", "\x45", "\x0f", "\x4c\x0f", "\x66\x0f", "\xf3\x48\x0f", "\xf2\x0f",
		"\x41", "\x66", "\x66\x48", "\xf0", "\xf3", "\x2e", "\x3e\x4b",
	};
	unsigned int i, n, failures = 0;

	for (i = 0; i < ARRAY_SIZE(starts); i++) {
		for (n = 0; n < 0x10000; n++) {
			u8 code[MAX_INSN_SIZE + 1] = "\x25\x91\x82\x73\x64\x25\x46\x37\x28\x19";
			size_t at = strlen(starts[i]);

			memcpy(code, starts[i], at);
			code[at] = n >> 8;
			code[at + 1] = n;
			if (!check(isa, code) && !is_undefined(isa, code) && failures++ < 8)
				printf("# start %u, opcode and next byte %04x\n", i, n);
		}
	}
	return failures;
}

TEST(common_forms_split_as_insn_decode_does)
{
	EXPECT_EQ(count_failures(&unwind_isa_x86_64, splits_alike), 0);
	EXPECT_EQ(count_failures(&unwind_isa_i386, splits_alike), 0);
}

/* With a byte less to read, the decoder takes no short cut. */
static bool decodes_alike(const struct unwind_isa *isa, const u8 *code)
{
	struct unwind_insn quick, full;

	memset(&quick, 0, sizeof(quick));
	memset(&full, 0, sizeof(full));
	x86_decode(isa, code, MAX_INSN_SIZE, AT, &quick);
	return x86_decode(isa, code, MAX_INSN_SIZE - 1, AT, &full) == X86_INVALID ||
	       !memcmp(&quick, &full, sizeof(full));
}

TEST(short_cuts_decode_as_insn_decode_does)
{
	EXPECT_EQ(count_failures(&unwind_isa_x86_64, decodes_alike), 0);
	EXPECT_EQ(count_failures(&unwind_isa_i386, decodes_alike), 0);
}

TEST(skimming_agrees_with_decoding)
{
	EXPECT_EQ(count_failures(&unwind_isa_x86_64, skims_alike), 0);
	EXPECT_EQ(count_failures(&unwind_isa_i386, skims_alike), 0);
}

static u32 clobbers_of(struct code code)
{
	struct unwind_insn insn;

	load(code);
	EXPECT(unwind_decode(&unwind_isa_x86_64, &text, AT, &insn));
	EXPECT_EQ(insn.len, code.size);
	return insn.clobbers;
}

TEST(written_registers)
{
	const u32 ax = 1 << UNWIND_X86_AX, sp = 1 << UNWIND_X86_SP, bp = 1 << UNWIND_X86_BP;

	EXPECT_EQ(clobbers_of(CODE("\x88\xc4")), ax);			/* mov al, ah */
	EXPECT_EQ(clobbers_of(CODE("\x40\x88\xc5")), bp);		/* mov al, bpl */
	EXPECT_EQ(clobbers_of(CODE("\x48\x83\xe4\xf0")), sp);		/* and $-16, rsp */
	EXPECT_EQ(clobbers_of(CODE("\x48\x83\xfd\x01")), 0);		/* cmp $1, rbp */
	EXPECT_EQ(clobbers_of(CODE("\xf3\x0f\x7e\xc4")), 0);		/* movq xmm4, xmm0 */
	EXPECT_EQ(clobbers_of(CODE("\x66\x0f\x72\xd4\x07")), 0);	/* psrld $7, xmm4 */
	EXPECT_EQ(clobbers_of(CODE("\xc5\xfd\xd7\xe8")), bp);		/* vpmovmskb to ebp */
	EXPECT_EQ(clobbers_of(CODE("\xc5\xfd\x6f\xec")), 0);		/* vmovdqa to ymm5 */
	EXPECT_EQ(clobbers_of(CODE("\x64\x48\x8b\x6c\x24\x08")), bp);	/* from fs:8(rsp) */
}

static bool ends_in_call(struct code code)
{
	unsigned long callee;

	load(code);
	return unwind_isa_x86_64.follows_call(&unwind_isa_x86_64, &text, AT + code.size,
					      &callee);
}

TEST(what_a_return_address_follows)
{
	EXPECT(ends_in_call(CODE("\xe8\x01\0\0\0")));
	EXPECT(ends_in_call(CODE("\x41\xff\xd4")));			/* *r12 */
	EXPECT(ends_in_call(CODE("\xff\x14\x24")));			/* *(rsp) */
	EXPECT(ends_in_call(CODE("\xff\x54\x24\x08")));			/* *8(rsp) */
	EXPECT(ends_in_call(CODE("\xff\x15\x01\0\0\0")));		/* *1(rip) */
	EXPECT(ends_in_call(CODE("\xff\x14\xc5\x01\0\0\0")));		/* *1(,rax,8) */
	EXPECT(!ends_in_call(CODE("\xe9\x01\0\0\0")));			/* jmp */
	EXPECT(!ends_in_call(CODE("\xff\xe0")));			/* jmp *rax */
	EXPECT(!ends_in_call(CODE("\xff\x50\x08\x90")));		/* and a nop */
}

static unsigned int site(const struct unwind_isa *isa, unsigned int offset,
			 bool interrupted)
{
	return unwind_x86_classify(isa, &text, AT + offset, interrupted);
}

TEST(signal_restorers)
{
	const struct unwind_isa *isa = &unwind_isa_x86_64;

	load(CODE("\x48\xc7\xc0\x0f\0\0\0\x0f\x05"));
	EXPECT_EQ(site(isa, 0, false), UNWIND_X86_RT_SIGRETURN);
	EXPECT_EQ(site(isa, 7, true), UNWIND_X86_RT_SIGRETURN);
	EXPECT_EQ(site(isa, 9, true), UNWIND_X86_RT_SIGRETURN);
	EXPECT_EQ(site(isa, 9, false), UNWIND_SITE_CODE);
	load(CODE("\x48\xc7\xc0\x0e\0\0\0\x0f\x05"));
	EXPECT_EQ(site(isa, 7, true), UNWIND_SITE_CODE);

	isa = &unwind_isa_i386;
	load(CODE("\x58\xb8\x77\0\0\0\xcd\x80"));
	EXPECT_EQ(site(isa, 0, false), UNWIND_X86_SIGRETURN);
	EXPECT_EQ(site(isa, 1, true), UNWIND_X86_SIGRETURN_POPPED);
	EXPECT_EQ(site(isa, 8, true), UNWIND_X86_SIGRETURN_POPPED);
}

TEST(optimized_uprobe_leaves_sp_alone)
{
	/* lea -128(%rsp), %rsp; call to the next page; ret */
	static const char code[] = "\x48\x8d\x64\x24\x80\xe8\xf6\x0f\0\0\xc3";
	struct unwind_rule rule;

	EXPECT_EQ(x86_entry_rule(code, sizeof(code), &rule), UNWIND_END_NONE);
	EXPECT_EQ(rule.cfa_offset, 8);
	load(CODE("\x48\x8d\x64\x24\x80\xe8\xb6\x0f\0\0"));
	EXPECT_EQ(site(&unwind_isa_x86_64, 10, false), UNWIND_X86_UPROBE_CALL);
}
