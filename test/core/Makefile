# Builds and runs the core's tests, with no server. From the top directory:
#
#     make -f test/core/Makefile [TESTS=engine] [SANITIZE=address,undefined] [CC=clang]

include core.mk

comma = ,
OUT = build/test-$(notdir $(CC))$(addprefix -,$(subst $(comma),-,$(SANITIZE)))
TESTS = $(patsubst test/core/test_%.c,%,$(wildcard test/core/test_*.c))
SHARED = $(wildcard src/core/*/*.c) $(filter-out test/core/test_%,$(wildcard test/core/*.c))
WARNINGS = -Wall -Wextra
FLAGS = -std=gnu11 -g -pthread $(WARNINGS) \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)

run: $(addprefix run-,$(TESTS))

objects: $(patsubst %.c,$(OUT)/%.o,$(wildcard test/core/*.c))

# RUNNER is an emulator, for a build made for another processor.
run-%: $(OUT)/test_%
	@$(RUNNER) $<

$(OUT)/test_%: $(OUT)/test/core/test_%.o $(SHARED:%.c=$(OUT)/%.o)
	$(CC) $(FLAGS) $^ -lm -o $@

$(OUT)/%.o: %.c core.mk
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(call core_cflags,$<) $(if $(SANITIZE),-O1) -Isrc -MMD -MP -c $< -o $@

.SECONDARY:
.PHONY: run objects
-include $(wildcard $(OUT)/src/core/*/*.d $(OUT)/test/core/*.d)
