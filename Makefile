EXTENSION = geoprof
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" geoprof.control)

MODULE_big = geoprof
OBJS = $(patsubst src/%.c,build/%.o,$(sort $(wildcard src/core/*/*.c src/pg/*.c src/pg/*/*.c)))
DATA_built = build/geoprof--$(EXTVERSION).sql
DATA = $(wildcard sql/upgrade/*.sql)
EXTRA_CLEAN = build

REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --encoding=UTF8 $(addprefix --load-extension=,postgis postgis_raster geoprof)

include core.mk

PG_CPPFLAGS = -Isrc
SHLIB_LINK = -pthread -lm -Wl,-Bsymbolic

# The JIT has nothing to inline here, and bitcode would need clang.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

OWN_CFLAGS = -std=gnu11 -pthread -fvisibility=hidden -Wno-declaration-after-statement -MMD -MP

build/core/%.o: src/core/%.c core.mk
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(call core_cflags,$<) -c $< -o $@

build/pg/%.o: src/pg/%.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) -ffp-contract=off -c $< -o $@

# The directory is listed so that removing a part rebuilds the script too.
$(DATA_built): sql/install $(sort $(wildcard sql/install/*.sql))
	@mkdir -p $(@D)
	cat $(filter %.sql,$^) > $@

-include $(OBJS:.o=.d)
