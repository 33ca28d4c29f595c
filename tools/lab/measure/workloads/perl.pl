# SPDX-License-Identifier: GPL-2.0
# Hashes, regular expressions, sorting, formats and exceptions, for ever.

sub fibonacci { my $n = shift; $n < 2 ? $n : fibonacci($n - 1) + fibonacci($n - 2) }

for (my $seed = 1; ; $seed++) {
	my $text = join ' ', map { sprintf 'item%d=%.2f', $_ * $seed % 97, $_ / 7 } 1 .. 300;
	my %total;

	$total{$1} += $2 while $text =~ /(\w+)=([\d.]+)/g;
	$text =~ s/item(\d+)/chr(65 + $1 % 26)/ge;
	my @order = sort { $total{$a} <=> $total{$b} or $a cmp $b } keys %total;
	eval "die '$order[0]' if $seed % 2; 1" or print $@;
	print scalar(split / /, $text), fibonacci(11), unpack('H*', pack 'N*', 1 .. 9), "\n";
}
