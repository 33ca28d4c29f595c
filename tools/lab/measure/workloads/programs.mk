# SPDX-License-Identifier: GPL-2.0
#
# Cross-builds Debian's programs with call frame information, for ports whose
# own binaries have none. Runs in an empty directory and leaves them in bin/.
#
#   SOURCES   directory of unpacked Debian source packages, named without version
#   TRIPLE    GNU name of the cross compiler
#   DEB_ARCH  Debian's name of the port, which chooses the compiler flags
#   EXTRA     more flags, for compiling and linking

CROSS_CC = ccache $(TRIPLE)-gcc

# No built-in rule may run yacc over the sources.
.SUFFIXES:

# -g1 yields the same code and frame information as Debian's -g, sooner.
debian = $(shell DEB_HOST_ARCH=$(DEB_ARCH) DEB_BUILD_MAINT_OPTIONS=hardening=+all \
		 DEB_BUILD_PATH=$(SOURCES) dpkg-buildflags --get $(1))
cflags := $(call debian,CPPFLAGS) $(call debian,CFLAGS) -g0 -g1 $(EXTRA)
ldflags := $(call debian,LDFLAGS) $(EXTRA)
configure = mkdir -p $(1) && cd $(1) && $(SOURCES)/$(1)/configure --host=$(TRIPLE) \
	    CC='$(CROSS_CC)' CFLAGS='$(cflags)' LDFLAGS='$(ldflags)'

bin:
	mkdir $@

# The two C files are generated alike for every target.
$(SOURCES)/sqlite3/sqlite3.c:
	cd $(@D) && ./configure --disable-tcl && MAKEFLAGS= $(MAKE) shell.c sqlite3.c

sqlite_options = $(filter-out %UPDATE_DELETE_LIMIT=1,$(shell \
	grep -o -e '-DSQLITE_[A-Z0-9_=]*' $(SOURCES)/sqlite3/debian/rules))

bin/sqlite3: $(SOURCES)/sqlite3/sqlite3.c | bin
	$(CROSS_CC) $(cflags) -fno-strict-aliasing $(sqlite_options) -c $< $(<D)/shell.c
	$(CROSS_CC) $(ldflags) -o $@ sqlite3.o shell.o -lm

bin/xz: | bin
	$(call configure,xz-utils) --disable-shared --disable-nls
	$(MAKE) -C xz-utils/src/liblzma
	$(MAKE) -C xz-utils/src/xz LDFLAGS='$(patsubst -static,-all-static,$(ldflags))'
	cp xz-utils/src/xz/xz $@

bin/bash: | bin
	$(call configure,bash) --without-bash-malloc --disable-nls CFLAGS_FOR_BUILD=-O0
	$(MAKE) -C bash bash
	cp bash/bash $@

# The interpreter without modules, from the answers that Debian's build
# machines gave to Configure. The cross C library has no libcrypt.
perl_objects := $(patsubst %,perl/%.o,av caretx deb doio doop dquote dump globals \
	builtin gv hv keywords locale mathoms mg miniperlmain mro_core numeric op \
	pad perl perlio perly pp pp_ctl pp_hot pp_pack pp_sort pp_sys reentr \
	regcomp regexec run scope sv taint time64 toke universal utf8 util)

perl/config.h:
	mkdir -p perl
	sed -E -e "s/^(d_crypt|d_crypt_r|i_crypt)=.*/\1='undef'/" \
		$(SOURCES)/perl/debian/cross/$(DEB_ARCH)/config.sh.static > perl/config.sh
	cp $(SOURCES)/perl/config_h.SH perl/
	cc -o perl/generate_uudmap $(SOURCES)/perl/generate_uudmap.c
	cd perl && ./generate_uudmap uudmap.h bitcount.h mg_data.h
	echo "#define PERL_GIT_UNPUSHED_COMMITS" > perl/git_version.h
	touch perl/patchlevel-debian.h
	cd perl && sh config_h.SH

perl/%.o: $(SOURCES)/perl/%.c perl/config.h
	. perl/config.sh && $(CROSS_CC) -std=c99 -DPERL_CORE -Iperl \
		$$(echo "$$ccflags" | sed 's/-I[^ ]*//') $(cflags) -c -o $@ $<

bin/perl: $(perl_objects) | bin
	$(CROSS_CC) $(ldflags) -o $@ $^ -lm
