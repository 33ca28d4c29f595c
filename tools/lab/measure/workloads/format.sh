#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A large C++ program with large libraries: clang-format, on a part of bzip2.
set -e

round=0
while [ $((round += 1)) -le "$1" ]; do
	clang-format-14 --style=LLVM /usr/src/bzip2/huffman.c
done
