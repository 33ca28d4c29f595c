// SPDX-License-Identifier: GPL-2.0
/* Known call paths, with a leaf, a frame pointer and a system call. */
#include <alloca.h>
#include <fcntl.h>
#include <unistd.h>

#define SEPARATE __attribute__((noipa))

static SEPARATE unsigned int leaf(const char *bytes, size_t size)
{
	unsigned int sum = 0;

	while (size--)
		sum = sum * 31 + bytes[size];
	return sum;
}

static SEPARATE unsigned int dynamic(int file, size_t size)
{
	char *bytes = alloca(size);

	return leaf(bytes, read(file, bytes, size));
}

int main(void)
{
	int file = open("/dev/zero", O_RDONLY);
	unsigned int sum = 0;

	for (int i = 0; i < 20000 && file >= 0; i++)
		sum += dynamic(file, 128 + i % 64);
	return file < 0 || sum;
}
