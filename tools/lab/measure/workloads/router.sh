#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A router's start-up scripts: nested functions, and a fork for every word.
# shellcheck disable=SC3043 # ash has "local"
set -e
PATH=/opt/router/bin

option() {
	echo "network.$1.$2='$3'" | sed "s/^[^=]*=//" | tr -d "'"
}

add_route() {
	local gateway

	gateway=$(option "$1" gateway "10.0.$2.1")
	case $gateway in
	10.*) grep -q nobody /etc/passwd ;;
	*) return 1 ;;
	esac
}

bring_up() {
	local protocol

	protocol=$(option "$1" proto static)
	if [ "$protocol" = static ]; then
		add_route "$1" "$2"
	fi
}

for_each_interface() {
	local number

	for number in $(seq 1 4); do
		eval "$1 lan$number $number"
	done
}

round=0
while [ $((round += 1)) -le "$1" ]; do
	for_each_interface bring_up
done
