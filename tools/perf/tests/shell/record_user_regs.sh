#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record --user-regs and perf script -F uregs

set -eu

data=$(mktemp /tmp/__perf_test.user_regs.XXXXXX)
trap 'rm -f "${data}" "${data}.old"' EXIT

fail() {
	echo "$1 [Failed]"
	exit 1
}

# Records with --user-regs="$1" and prints the register names of one sample.
recorded_names() {
	perf record -q -B -o "${data}" -e page-faults:u -c 1 --user-regs="$1" true
	perf script -i "${data}" -F uregs | sed -n '1{s/ABI:[0-9]//;s/:0x[0-9a-f]*//g;p}' | xargs
}

offered=$(perf record --user-regs='?' 2>&1 | sed -n 's/^available registers: //p' | xargs)
if [ -z "${offered}" ] || ! perf record -q -B -o "${data}" -e page-faults:u true; then
	echo "Cannot sample registers [Skipped]"
	exit 2
fi

case " ${offered} " in
*" unknown "*) fail "A register has no name: ${offered}" ;;
esac

# The first and the last are in different halves of the mask, if it has two.
for names in "${offered}" "${offered%% *}" "${offered##* }"; do
	shown=$(recorded_names "${names// /,}")
	[ "${shown}" = "${names}" ] || fail "Asked for '${names}', got '${shown}'"
done
