#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Two Rust programs, each with threads: one finds files, one searches them.
set -e

round=0
while [ $((round += 1)) -le "$1" ]; do
	fdfind --threads 2 --type file '^lib.*\.so\.[0-9]+' /usr /lib
	rg --threads 2 --count '\b(def|while|for)\s+\(?\w+' /root
done
