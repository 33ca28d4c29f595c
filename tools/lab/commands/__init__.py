# SPDX-License-Identifier: GPL-2.0
"""One module for each "make" command.

A module has a docstring, whose first line "make help" shows, and a function
main(settings: Settings) -> None that raises LabError on failure.
"""
