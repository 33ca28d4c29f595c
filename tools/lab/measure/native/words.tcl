# SPDX-License-Identifier: GPL-2.0
# Procedures, dictionaries, patterns, sorting and errors.
proc shout {word} { string toupper [regsub -all {[aeiou]+} $word {<&>}] }

set counts {}
foreach word [split [read [open text] 400000]] { dict incr counts [shout $word] }
foreach {word count} [lsort -stride 2 -index 1 -integer $counts] {
	catch {expr {100 / ($count % 3)}} result
	puts [format {%-20s %s} $word $result]
}
