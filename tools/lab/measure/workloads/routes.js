// SPDX-License-Identifier: GPL-2.0
// Closures, regular expressions and JSON, behind a chain of handlers.
'use strict';

const ROUTE = /^\/(\w+)\/(\d+)$/;

function answer(request) {
	const [, kind, id] = ROUTE.exec(request.path);
	const rows = Array.from({ length: 12 }, (_, n) => ({ kind, score: id * n % 97 }));

	return JSON.stringify(rows.sort((a, b) => a.score - b.score));
}

function wrap(next, name) {
	return request => next({ ...request, [name]: request.path.length });
}

const serve = ['log', 'session', 'limit', 'cookie', 'cache'].reduce(wrap, answer);

for (let round = Number(process.argv[2]); round > 0; round--) {
	let total = 0;

	for (let id = 0; id < 200; id++)
		total += JSON.parse(serve({ path: `/item/${id + round}` })).length;
	if (total !== 2400)
		throw new Error(`the answers have ${total} rows`);
}
