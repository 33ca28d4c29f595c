# SPDX-License-Identifier: GPL-2.0
# Blocks, hashes, patterns, JSON, big numbers and exceptions.
require 'json'

lines = File.readlines('text').first(8000)
counts = lines.flat_map(&:split).tally
puts counts.sort_by { |word, count| [-count, word] }.first(9).inspect
puts JSON.parse(File.read('items.json')).group_by { |item| item['kind'] }.to_json
lines.each_with_index do |line, number|
  puts line.gsub(/[aeiou]+/) { |vowels| vowels.upcase.center(5, '-') }
  Integer(line)
rescue ArgumentError => error
  puts format('%s %x', error.class, 7**(number % 200))
end
