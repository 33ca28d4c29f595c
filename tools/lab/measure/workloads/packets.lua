-- SPDX-License-Identifier: GPL-2.0
-- Loops that LuaJIT compiles, and string and table work that it interprets.

local function checksum(packet)
	local sum = 0

	for i = 1, #packet do
		sum = bit.band(sum * 31 + packet:byte(i), 0xffff)
	end
	return sum
end

local function route(seed)
	local flows = {}

	for n = 1, 200 do
		local packet = string.format('10.0.%d.%d:%d ', n % 7, seed % 251, n * seed):rep(6)

		flows[n] = { key = packet:gsub('%d+', tonumber), sum = checksum(packet) }
	end
	table.sort(flows, function(a, b) return a.sum < b.sum end)
	return flows[1].key
end

for round = 1, tonumber(arg[1]) do
	print(route(round))
end
