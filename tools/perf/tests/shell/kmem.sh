#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf kmem tests (exclusive)

set -eu

dir=$(mktemp -d /tmp/__perf_test.kmem.XXXXXX)
trap 'rm -rf "${dir}"' EXIT
data=${dir}/perf.data

fail() {
	echo "$1 [Failed]"
	exit 1
}

# Prints the distinct page call sites.
page_callers() {
	perf kmem -i "${data}" --page --caller stat |
		awk -F ' +[|] +' 'NF == 6 && $1 ~ /[0-9]/ { print $6 }' | sort -u
}

test_page_callers() {
	page_callers > "${dir}/out"
	# An exec needs page tables, a stack and copies of written pages.
	[ "$(grep -Ecv '^([0-9a-f]+|\[unknown\])$' "${dir}/out")" -ge 3 ] ||
		fail "Too few named call sites: $(cat "${dir}/out")"
	if grep -E '^[._]*(alloc_(frozen_)?pages|folio_alloc_noprof|perf_trace)' "${dir}/out"
	then
		fail "A call site is inside the allocator"
	fi
}

test_migrate_types() {
	local types

	types=$(perf kmem -i "${data}" --page --caller stat |
		awk -F ' +[|] +' '$5 ~ /^HUM/ { print $4 }' | sort -u)
	# Small machines turn grouping by mobility off, and have only UNMOVABL.
	[ "${types}" = MOVABLE ] || [ "${types}" = UNMOVABL ] ||
		fail "GFP_HIGHUSER_MOVABLE pages are '${types}'"
}

test_symbol_files() {
	sed -E 's/ ([tT]) ([a-z.])/ \1 copied_\2/' /proc/kallsyms > "${dir}/kallsyms"
	perf kmem -i "${data}" --slab --caller --kallsyms "${dir}/kallsyms" stat > "${dir}/out"
	grep -q ' copied_' "${dir}/out" || fail "--kallsyms is ignored"

	: > "${dir}/empty"
	for option in --kallsyms --vmlinux; do
		for file in "${dir}/empty" "${dir}/absent"; do
			if perf kmem -i "${data}" --caller ${option} "${file}" stat &> "${dir}/out"
			then
				fail "${option} accepts ${file}"
			fi
			grep -qF "${file}" "${dir}/out" || fail "${option} does not name ${file}"
		done
	done
}

test_other_kernel() {
	if ! setarch --uname-2.6 uname -r | grep -q '^2\.6'; then
		echo "Another kernel's recording [Skipped: cannot change the release]"
		return
	fi
	# With no build ID, another release in the header makes it another kernel.
	setarch --uname-2.6 \
		perf kmem --slab record -q -B --no-buildid-mmap -o "${dir}/other.data" true
	perf kmem -i "${dir}/other.data" --slab --caller stat &> "${dir}/out"
	grep -q 'symbols are missing' "${dir}/out" || fail "No word of the missing symbols"
	if grep -E '^ [[:alnum:]_.]+\+[0-9a-f]+ ' "${dir}/out"; then
		fail "This kernel's symbols are used for another"
	fi
}

if ! perf kmem --page --slab record -q -N --synth=no -o "${data}" -- sh -c 'ls / > /dev/null'; then
	echo "Cannot record the kmem tracepoints [Skipped]"
	exit 2
fi

test_page_callers
test_migrate_types
test_symbol_files
test_other_kernel
