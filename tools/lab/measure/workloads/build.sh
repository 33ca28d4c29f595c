#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# make, the compiler, the assembler and the linker, on parts of bzip2.
set -e

round=0
while [ $((round += 1)) -le "$1" ]; do
	make -s -B -j2 -C /usr/src/bzip2 CC=gcc CFLAGS=-O0 crctable.o bzip2recover
done
