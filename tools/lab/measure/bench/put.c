// SPDX-License-Identifier: GPL-2.0
/* Write a word to a file, in a guest that may have no shell. */
#include <err.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	FILE *file;

	if (argc != 3)
		errx(2, "usage: put FILE WORD");
	file = fopen(argv[1], "w");
	if (!file || fputs(argv[2], file) < 0 || fclose(file))
		err(1, "%s", argv[1]);
	return 0;
}
