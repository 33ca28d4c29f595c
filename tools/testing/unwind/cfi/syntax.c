// SPDX-License-Identifier: GPL-2.0
#include "listing.h"

#define X86_SYNTAX							\
	.objdump = "x86_64-linux-gnu-objdump",				\
	.options = "intel",						\
	.reg_names = {							\
		{ "eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi" }, \
		{ "rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", \
		  "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15" }, \
	},								\
	.link = -1,							\
	.calls = "call",						\
	.ends = "@(jmp|ret|ud2|hlt)",					\
	.copies = "mov",						\
	.pops = "@(pop|leave)",						\
	.no_result = "@(j*|push|cmp|test)",				\
	.refine = refine_x86_line,					\
	.moves_sp = "@(push*|pop|popf*|leave|enter)",			\
	.ignored = "@(nop|int3|.*|?bad?)",				\
	.prefixes = "@(notrack|bnd|rep*|lock|cs|ds|data16|addr32|rex*)"

#define POWERPC_SYNTAX							\
	.objdump = "powerpc64le-linux-gnu-objdump",			\
	.reg_prefix = "r",						\
	.link = -1,							\
	.sp = 1,							\
	.preserved = 0xffffe006,					\
	.back_chain = true,						\
	.calls = "@(bl|bla|bctrl|blrl|b@(eq|ne|lt|gt|le|ge)?(ctr)l?([+-]))", \
	.ends = "@(b|ba|blr|bctr|trap|rfi*)",				\
	.loads = "@(lwz|ld)",						\
	.stores = "@(stw|std)",						\
	.copies = "mr",							\
	.from_link = "mflr",						\
	.to_link = "mtlr",						\
	.no_result = "@(st*|cmp*|mt*|t[wd]*|dcb*)",			\
	.moves_sp = "st[wd]u?(x)",					\
	.ignored = ".*"

#define MIPS_JUMPS		"j|jr?(.hb)|jal?([rx])?(s)?(.hb)"
#define MIPS_BRANCHES		"b?(al)|b@(eq|ne|ge|gt|le|lt)?(z)?(al)?([ls])|bbit*"
#define MIPS_COP_BRANCHES	"bc[12][ft]?(l)|bc1@(eq|ne)z|bposge32"

static const struct syntax syntaxes[] = {
	{
		.machine = EM_MIPS,
		.objdump = "mipsel-linux-gnu-objdump",
		.options = "gpr-names=numeric",
		.reg_prefix = "$",
		.link = 31,
		.sp = 29,
		.preserved = 0x70ff0000,
		.calls = "@(jal*|jialc|bal?(c)|b*al?([lcs]))",
		.delayed = "@(" MIPS_JUMPS "|" MIPS_BRANCHES "|" MIPS_COP_BRANCHES ")",
		.ends = "@(j|jr*|jic|b|bc|eret)",
		.loads = "@(lw|ld)",
		.stores = "@(sw|sd)",
		.copies = "move",
		.no_result = "@(b*|j*|s[bhwd]?([lr])|t@(eq|ne|ge|lt)*|mt*|dmt*|mult*|save|cmp*)",
		.moves_sp = "@(save|restore|addiusp|jraddiusp)",
		.ignored = "@(.*|0x*)",
		.refine = refine_mips_line,
	},
	{ .machine = EM_PPC, POWERPC_SYNTAX },
	{ .machine = EM_PPC64, POWERPC_SYNTAX },
	{ .machine = EM_386, X86_SYNTAX, .sp = 4, .preserved = 0xf8 },
	{ .machine = EM_X86_64, X86_SYNTAX, .sp = 7, .preserved = 0xf0c8 },
	{
		.machine = EM_CSKY,
		.objdump = "csky-linux-gnuabiv2-objdump",
		.reg_prefix = "r",
		.reg_names = { {
			"a0", "a1", "a2", "a3", "l0", "l1", "l2", "l3", "l4", "l5", "l6", "l7",
			"t0", "t1", "sp", "lr", "l8", "l9",
		} },
		.link = 15,
		.sp = 14,
		.preserved = 0x34ff0,
		.calls = "@(bsr|jsr|jsri)",
		.ends = "@(br|jmp|jmpi|rts|rte|pop)",
		.loads = "ld.w",
		.stores = "st.w",
		.copies = "mov",
		.no_result = "@(b@(ez|nez|hz|lz|hsz|lsz)|j*|st*|cmp*|push|btsti|tst*)",
		.moves_sp = "@(push|pop)",
		.ignored = "@(.*|bkpt)",
	},
	{
		.machine = EM_ARM,
		.objdump = "arm-linux-gnueabihf-objdump",
		.options = "reg-names-raw",
		.reg_prefix = "r",
		.link = 14,
		.sp = 13,
		.preserved = 0x2ff0,
		.calls = "bl?(x)?(" ARM_CONDITIONS ")",
		.ends = "@(b|bx|tb[bh]|udf|bkpt)?(.[nw])",
		.loads = "ldr?(.w)",
		.stores = "str?(.w)",
		.copies = "mov?(s)?(.w)",
		.no_result = "@(b?(l)?(x)?(" ARM_CONDITIONS ")?(.[nw])|cb*|cm*|t[esb]*|st*|pl*|v*)",
		.moves_sp = "?(v)@(push|pop)*",
		.ignored = "@(.*|@)",
		.refine = refine_arm_line,
	},
};

const struct syntax *syntax_for(const struct image *image)
{
	for (size_t i = 0; i < sizeof(syntaxes) / sizeof(*syntaxes); i++)
		if (syntaxes[i].machine == image->header.e_machine)
			return &syntaxes[i];
	return NULL;
}
