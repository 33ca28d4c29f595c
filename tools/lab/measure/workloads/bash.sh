#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Functions, arithmetic, arrays, patterns and the odd subshell, for ever.

declare -A seen

gcd() {
	if (($2)); then
		gcd "$2" $(($1 % $2))
	else
		result=$1
	fi
}

for ((n = 1; ; n++)); do
	gcd $((n * 6)) 36
	printf -v word 'item-%05d-%x' "$n" "$result"
	seen[${word: -4}]=${word//0/o}
	# shellcheck disable=SC2116 # the fork is part of the workload
	case $word in
	*00-*) echo "$(echo "${#seen[@]}") ${word^^}" ;;
	*) [[ $word =~ ([0-9]+)-c ]] && echo "${BASH_REMATCH[1]}" ;;
	esac
done
