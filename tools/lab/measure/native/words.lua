-- SPDX-License-Identifier: GPL-2.0
-- Tables, patterns, sorting, coroutines and errors.
local counts, words = {}, {}
local next_word = coroutine.wrap(function()
	for line in io.lines('text') do
		for word in line:gmatch('%a+') do coroutine.yield(word) end
	end
end)

for word in next_word do
	if not counts[word] then words[#words + 1] = word end
	counts[word] = (counts[word] or 0) + 1
end
table.sort(words, function(a, b)
	return counts[a] > counts[b] or counts[a] == counts[b] and a < b
end)
for rank, word in ipairs(words) do
	local _, why = pcall(error, ('%s %.2f'):format(word, rank / 7))
	print((why:gsub('[aeiou]', string.upper)))
end
