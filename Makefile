# SPDX-License-Identifier: GPL-2.0
# Each file in tools/lab/commands/ is a command.  "make help" lists them.

here := $(dir $(lastword $(MAKEFILE_LIST)))
commands := $(filter-out --init--,$(subst _,-,$(basename $(notdir \
	$(wildcard $(here)tools/lab/commands/*.py)))))

# The tool refuses a name that no command reads.
export LAB_GIVEN := $(strip $(foreach name,$(.VARIABLES), \
	$(if $(filter command line,$(origin $(name))),$(name))))

# Variables go to the tool as they were typed: make must not expand a "$".
$(foreach name,$(LAB_GIVEN), \
	$(eval override export $(name) := $$(value $(name))))
MAKEOVERRIDES :=

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: $(commands)

$(commands):
	@command -v python3 >/dev/null || \
		{ echo "error: python3 (3.11 or later) is not installed" >&2; exit 1; }
	@PYTHONPATH=$(here)tools exec python3 -m lab $@
