# SPDX-License-Identifier: GPL-2.0
# Functions, lists, strings, conditions and hashes.
# The older way to expand variables has a frame larger than a stack dump.
cmake_policy(VERSION 3.16)

function(measure word)
  string(REPLACE "a" "-" bare "${word}")
  string(LENGTH "${bare}" length)
  if(length GREATER longest)
    set(longest ${length} PARENT_SCOPE)
  endif()
endfunction()

set(longest 0)
file(STRINGS text lines LIMIT_COUNT 3000)
foreach(line IN LISTS lines)
  separate_arguments(words UNIX_COMMAND "${line}")
  list(SORT words)
  foreach(word IN LISTS words)
    measure(${word})
  endforeach()
  string(SHA1 hash "${line}")
  message(STATUS "${hash} ${longest}")
endforeach()
