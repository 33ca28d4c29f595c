<?php
// SPDX-License-Identifier: GPL-2.0
// Arrays, callbacks, patterns, JSON, hashes and exceptions.
$lines = array_slice(file('text'), 0, 20000);
$counts = array_count_values(str_word_count(implode($lines), 1));
uksort($counts, fn($a, $b) => [$counts[$b], $a] <=> [$counts[$a], $b]);
echo serialize(json_decode(file_get_contents('items.json')));
foreach ($lines as $number => $line) {
	try {
		echo md5(ucwords($line)), intdiv(levenshtein($line, 'word'), $number % 5);
	} catch (DivisionByZeroError $error) {
		printf("%s %.3f\n", $error->getMessage(), $number / 7);
	}
}
