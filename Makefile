EXTENSION = geoprof
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" geoprof.control)

BUILD = build
MODULE_big = geoprof
OBJS = $(patsubst src/%.c,$(BUILD)/%.o,$(sort $(wildcard src/core/*/*.c src/pg/*.c src/pg/*/*.c)))
GEOPROF_SQL = $(BUILD)/geoprof--$(EXTVERSION).sql
DATA_built = $(GEOPROF_SQL) $(patsubst sql/upgrade/%,$(BUILD)/geoprof--%,$(wildcard sql/upgrade/*.sql))
EXTRA_CLEAN = $(BUILD)

REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --encoding=UTF8 $(addprefix --load-extension=,postgis postgis_raster geoprof)

include core.mk

PG_CPPFLAGS = -Isrc -idirafter $(BUILD)/include
SHLIB_LINK = -pthread -lm -Wl,-Bsymbolic

# The JIT has nothing to inline here, and bitcode would need clang.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# PGXS names the compiler that built PostgreSQL, and its flags. This machine may have another.
ifeq ($(shell command -v $(firstword $(CC))),)
CC = cc
endif
refused = $(shell $(CC) -Wall -Werror $1 -fsyntax-only -x c /dev/null 2>/dev/null || echo $1)
REFUSED := $(foreach flag,$(call refused,$(filter -W% -f%,$(CFLAGS))),$(call refused,$(flag)))
override CFLAGS := $(filter-out $(REFUSED),$(CFLAGS))

# As system headers, PostgreSQL's own raise no warnings under another compiler.
COMPILE = $(CC) $(CFLAGS) $(CPPFLAGS) -isystem $(includedir_server) -std=gnu11 -pthread \
	-fvisibility=hidden -Wno-declaration-after-statement -MMD -MP

$(BUILD)/core/%.o: src/core/%.c core.mk $(BUILD)/command
	@mkdir -p $(@D)
	$(COMPILE) $(call core_cflags,$<) -c $< -o $@

$(BUILD)/pg/%.o: src/pg/%.c $(BUILD)/command | $(BUILD)/include/xlocale.h
	@mkdir -p $(@D)
	$(COMPILE) -ffp-contract=off -c $< -o $@

# Rewritten only when it differs, so that another compiler or PostgreSQL rebuilds everything.
$(BUILD)/command: FORCE
	@mkdir -p $(@D)
	@echo $(COMPILE) | cmp -s - $@ || echo $(COMPILE) > $@

# The headers of conda-forge's PostgreSQL include this file, which glibc no longer has or needs.
$(BUILD)/include/xlocale.h:
	@mkdir -p $(@D)
	@touch $@

INSTALL_PARTS = $(sort $(wildcard sql/install/*.sql))

# The directory is listed so that removing a part rebuilds the script too.
# A fresh install has nothing of its own to replace.
$(GEOPROF_SQL): sql/install $(INSTALL_PARTS)
	@mkdir -p $(@D)
	sed 's/CREATE OR REPLACE /CREATE /' $(INSTALL_PARTS) > $@

# An upgrade is the install's guard, its own steps, and then the rest of the install.
$(BUILD)/geoprof--%.sql: sql/upgrade/%.sql $(GEOPROF_SQL)
	cat $(firstword $(INSTALL_PARTS)) $< $(wordlist 2,999,$(INSTALL_PARTS)) > $@

objects: $(OBJS)

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=geoprof-$(EXTVERSION)/ -o $(BUILD)/geoprof-$(EXTVERSION).zip HEAD

.PHONY: objects dist FORCE
-include $(OBJS:.o=.d)
