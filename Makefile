# SPDX-License-Identifier: GPL-2.0-or-later
#
#   make                   build build/patchbench
#   make bench VARIANT=x   set up, build, measure, print the table
#   make gate VARIANT=x    the same, as a pass or fail
#   make test              set up, then all tests; "make quick" for those that boot no kernel
#   make test-kernels      the slow tests: boxes, the real clock, three versions, clang and Debian's config
#   make lint              formatting, static analysis and the include rules
#   make install, make deb
#   make perf, make survive, make fuzz    the speed ratios; random kills; the parsers under libFuzzer

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
VARIANT ?= nvme-tcp-direct-send
MAKEFLAGS += --no-print-directory

LIBRARIES := glib-2.0 jansson sqlite3 libarchive libcurl hwloc libRmath libelf libdw zlib yaml-0.1
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wno-format-nonliteral \
	-Wno-unused-parameter -Wno-missing-field-initializers $(if $(WERROR),-Werror)
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -I.
# Not evaluated until used: "make bench" has to install the libraries first.
INCLUDES = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
LIBS = $(shell pkg-config --libs $(LIBRARIES)) -lm
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
JOBS := $(shell nproc)

AGENT_SOURCES := $(wildcard runner/agent/*.c)
UBLK_SOURCES := $(wildcard runner/ublk/*.c)
MICRO_SOURCES := $(wildcard runner/micro/*.c)
TALLY_SOURCES := $(wildcard runner/tally/*.c)
PRELOAD_SOURCES := $(wildcard runner/preload/*.c)
SOURCES := $(filter-out $(AGENT_SOURCES) $(PRELOAD_SOURCES) $(UBLK_SOURCES) $(MICRO_SOURCES) $(TALLY_SOURCES),$(wildcard lib/*.c model/*.c collectors/*.c collectors/*/*.c db/*.c report/*/*.c runner/*/*.c runner/*/*/*.c))
TEST_SOURCES := $(wildcard tests/unit/*.c)
FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
C_FILES := $(SOURCES) $(AGENT_SOURCES) $(PRELOAD_SOURCES) $(UBLK_SOURCES) $(MICRO_SOURCES) $(TALLY_SOURCES) $(TEST_SOURCES) $(FUZZ_SOURCES) runner/main.c tests/gate-simulation.c
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
UNIT_TESTS := $(TEST_SOURCES:%.c=$(BUILD)/%)

ifneq ($(V),1)
Q := @
endif
# To standard error, which leaves standard output to the table.
say = $(if $(Q),@printf '  %-4s %s\n' $(1) $@ >&2)

# Only an x86-64 host runs guests.
TALLY := $(if $(filter x86_64,$(shell uname -m)),$(BUILD)/patchbench-tally.so $(BUILD)/patchbench-known.bin $(BUILD)/patchbench-known_drive.bin)

all: $(BUILD)/patchbench $(BUILD)/patchbench-agent $(BUILD)/patchbench-ublk $(BUILD)/patchbench-micro $(TALLY)
	@:

$(BUILD)/%.o: %.c
	$(call say,CC)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(LANGUAGE) $(INCLUDES) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

$(BUILD)/patchbench: $(BUILD)/runner/main.o $(OBJECTS)
	$(call say,LD)
	$(Q)$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(LIBS)

$(UNIT_TESTS) $(BUILD)/tests/gate-simulation: %: %.o $(OBJECTS)
	$(call say,LD)
	$(Q)$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(LIBS)

# The agent carries this library. It names no version of libc, so that it loads into any box's fio.
AGENT_INPUTS := $(AGENT_SOURCES) $(PRELOAD_SOURCES) $(wildcard runner/agent/*.h runner/preload/*.h) runner/tally/protocol.h runner/tally/marks.h
build_preload = mkdir -p $(@D)/parts/$(@F) && $(1) $(LANGUAGE) $(WARNINGS) -O2 -shared -fPIC -nostdlib -fno-stack-protector \
	-ftls-model=initial-exec -s -o $(@D)/parts/$(@F)/preload.so $(PRELOAD_SOURCES)

# Static, so that it runs on any box; Fedora has no static jansson. The sanitizers cannot be static,
# so the tests also build it dynamically.
STATIC_LIBRARIES = $(foreach name,libjansson.a libc.a,$(shell $(CC) -print-file-name=$(name)))
STATIC = $(if $(filter-out /%,$(STATIC_LIBRARIES)),,-static)
$(BUILD)/patchbench-agent: AGENT_FLAGS = $(STATIC)
$(BUILD)/tests/agent: AGENT_FLAGS = $(SANITIZE)
$(BUILD)/patchbench-agent $(BUILD)/tests/agent: $(AGENT_INPUTS)
	$(call say,LD)
	$(Q)$(call build_preload,$(CC))
	$(Q)$(CC) $(LANGUAGE) -I$(@D)/parts/$(@F) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(AGENT_FLAGS) -o $@ $(AGENT_SOURCES) -ljansson

$(BUILD)/patchbench-ublk $(BUILD)/patchbench-micro: STATIC_LIBRARIES = $(foreach name,liburing.a libc.a,$(shell $(CC) -print-file-name=$(name)))
$(BUILD)/patchbench-ublk: $(UBLK_SOURCES) runner/ublk/ublk.h
	$(call say,LD)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(STATIC) -o $@ $(UBLK_SOURCES) -luring -pthread

# Its own instructions are a part of each operation's time, so it is always optimised.
$(BUILD)/patchbench-micro: $(MICRO_SOURCES) $(wildcard runner/micro/*.h) runner/tally/protocol.h runner/tally/marks.h
	$(call say,LD)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) -O2 -s $(LDFLAGS) $(STATIC) -o $@ $(MICRO_SOURCES) -luring -pthread

# QEMU loads it, so it cannot have the sanitizers. Its hooks run for every block of the guest.
$(BUILD)/patchbench-tally.so: $(TALLY_SOURCES) $(wildcard runner/tally/*.h)
	$(call say,LD)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(LANGUAGE) $(INCLUDES) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -O2 -flto -shared -fPIC -fvisibility=hidden \
		-ftls-model=initial-exec $(LDFLAGS) -o $@ $(TALLY_SOURCES) -lglib-2.0

$(BUILD)/patchbench-%.bin: runner/tally/%.S runner/tally/firmware.inc runner/tally/protocol.h
	$(call say,AS)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) -I. -c -o $(BUILD)/$*.o $<
	$(Q)objcopy -O binary -j .text $(BUILD)/$*.o $@

# It downloads fio's source package, so it is built only when asked for.
t-io_uring: $(BUILD)/t-io_uring
	$(Q)scripts/install-packages run

%/t-io_uring: scripts/build-t-io_uring
	$(call say,LD)
	$(Q)$< $@

# For boxes of another architecture, as in "make agent CROSS=aarch64-linux-gnu".
agent: $(BUILD)/patchbench-agent$(CROSS:%=-%)
	@:

$(BUILD)/patchbench-agent-%: $(AGENT_INPUTS)
	$(call say,LD)
	$(Q)$(call build_preload,$*-gcc)
	$(Q)$*-gcc $(LANGUAGE) -I$(@D)/parts/$(@F) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -static -s -o $@ $(AGENT_SOURCES) -ljansson

# Make exports what its command line sets, so users' text reaches the shell only as "$$NAME".
export VARIANT
bench gate:
	$(Q)scripts/install-packages build run
	$(Q)$(MAKE) -j$(JOBS) all
	$(Q)$(BUILD)/patchbench run $(if $(filter gate,$@),--gate) \
		$${EXPERIMENT:+--experiment "$$EXPERIMENT"} $${MACHINE:+--machine "$$MACHINE"} \
		$${KERNEL:+--kernel "$$KERNEL"} $${ROUNDS:+--rounds "$$ROUNDS"} \
		$${KERNEL_CC:+--cc "$$KERNEL_CC"} $${LAYOUT:+--layout "$$LAYOUT"} $${FULL:+--full} -- "$$VARIANT"

TEST_BUILD := $(BUILD)/sanitized
CACHE := $(or $(PATCHBENCH_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/patchbench)
# Before 2.76, GLib's own allocator hides leaks.
PROVE = G_SLICE=always-malloc PATCHBENCH_BUILD=$(abspath $(TEST_BUILD)) prove --exec '' --failures --timer
QUICK_TESTS = $(TEST_SOURCES:%.c=$(TEST_BUILD)/%) $(wildcard tests/cli/*.t)

test-programs: all $(UNIT_TESTS) $(BUILD)/tests/gate-simulation $(BUILD)/tests/agent
	@:

test-setup:
	$(Q)scripts/install-packages build run test
	$(Q)CCACHE_DIR="$(CACHE)/test-objects" $(MAKE) -j$(JOBS) CC='ccache $(CC)' BUILD=$(TEST_BUILD) SANITIZE='$(SANITIZERS)' \
		CFLAGS='-O1 -g' WERROR=1 test-programs

quick: test-setup
	$(Q)$(PROVE) -j$(JOBS) $(QUICK_TESTS)

# The longest come first, so that no core is idle at the end.
test: test-setup $(TEST_BUILD)/t-io_uring
	$(Q)$(PROVE) -j$(JOBS) $(wildcard tests/guest/*.t) $(QUICK_TESTS) $(TEST_BUILD)/tests/gate-simulation

# These reboot boxes, use the real clock or build large kernels, so CI leaves them out.
test-kernels: test-setup $(TEST_BUILD)/t-io_uring
	$(Q)scripts/install-packages kernels
	$(Q)$(PROVE) $(wildcard tests/box/*.t tests/nested/*.t tests/kernels/*.t)

FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_SECONDS ?= 600
FUZZERS := $(FUZZ_SOURCES:%.c=$(BUILD)/%)
$(FUZZERS): %: %.o $(OBJECTS)
	$(call say,LD)
	$(Q)$(CC) $(CFLAGS) $(SANITIZERS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBS)

fuzzers: $(FUZZERS)
	@:

fuzz:
	$(Q)scripts/install-packages build run fuzz
	$(Q)$(MAKE) -j$(JOBS) CC=clang BUILD=$(FUZZ_BUILD) SANITIZE='$(SANITIZERS) -fsanitize=fuzzer-no-link' CFLAGS='-O1 -g' fuzzers
	$(Q)tests/fuzz/run.sh $(FUZZ_BUILD) $(FUZZ_SECONDS)

perf: all
	$(Q)scripts/install-packages run test
	$(Q)python3 tests/perf/ratios.py

survive: all
	$(Q)tests/survive.sh $(KILLS)

simulate: $(BUILD)/tests/gate-simulation
	$(Q)$< 2000

collector-cost: all
	$(Q)tests/collector-cost.sh

SHELL_FILES = .ci/run $(wildcard scripts/* configs/ci/*.sh tests/*.sh tests/*/*.t tests/*/*.sh tests/box/make-* tests/nested/*init tests/nested/unpack docs/completion.bash)
PYTHON_SOURCES = $(wildcard report/plot/*.py)
HEADERS = $(wildcard */*.h */*/*.h runner/*/*/*.h)

lint:
	$(Q)scripts/install-packages build lint
	$(Q)scripts/check-includes
	$(Q)clang-format --dry-run --Werror $(C_FILES) $(HEADERS)
	$(Q)shellcheck --external-sources $(SHELL_FILES)
	$(Q)flake8 --max-line-length 100 --exclude $(BUILD) .
	$(if $(PYTHON_SOURCES),$(Q)mypy --strict --ignore-missing-imports --cache-dir $(BUILD)/mypy $(PYTHON_SOURCES))
	$(Q)$(MAKE) -j$(JOBS) $(C_FILES:%=tidy/%)

tidy/%:
	$(Q)scripts/tidy "$(CACHE)/test-tidy" $* $(LANGUAGE) $(INCLUDES)

format:
	$(Q)clang-format -i $(C_FILES) $(HEADERS)

# A page for each command comes from its --help, so the two cannot disagree.
$(BUILD)/man/patchbench.1: docs/patchbench.1.scd scripts/make-manual $(BUILD)/patchbench
	$(call say,MAN)
	$(Q)scripts/make-manual $(BUILD)/patchbench $< $(@D)

SHARE = $(DESTDIR)$(PREFIX)/share
install: all $(if $(shell command -v scdoc),$(BUILD)/man/patchbench.1)
	$(Q)install -D -t "$(DESTDIR)$(PREFIX)/bin" $(BUILD)/patchbench
	$(Q)install -D -t "$(DESTDIR)$(PREFIX)/libexec/patchbench" $(BUILD)/patchbench-agent $(BUILD)/patchbench-ublk $(BUILD)/patchbench-micro $(TALLY) \
		$(wildcard $(BUILD)/patchbench-agent-* $(BUILD)/t-io_uring)
	$(Q)install -D -m 644 -t "$(SHARE)/patchbench/report/plot" report/plot/plot.py
	$(Q)cp -R configs patches "$(SHARE)/patchbench"
	$(Q)install -D -m 644 docs/completion.bash "$(SHARE)/bash-completion/completions/patchbench"
	$(Q)install -D -m 644 -t "$(SHARE)/doc/patchbench" README.md CHANGELOG.md
	$(Q)install -D -m 644 -t "$(SHARE)/doc/patchbench/docs" docs/*.md
	$(Q)if test -d $(BUILD)/man; then install -D -m 644 -t "$(SHARE)/man/man1" $(BUILD)/man/*.1; \
		else echo "There is no scdoc, so the manual pages are left out; scripts/install-packages build brings it" >&2; fi

# dpkg writes beside the source, so it gets a copy.
deb:
	$(Q)scripts/install-packages build deb
	$(Q)rm -rf $(BUILD)/deb && mkdir -p $(BUILD)/deb/source
	$(Q)cp -R Makefile README.md CHANGELOG.md COPYING collectors configs db debian docs lib model patches report runner scripts $(BUILD)/deb/source
	$(Q)cd $(BUILD)/deb/source && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign --jobs=$(JOBS) >../log 2>&1 || { tail -n 30 ../log >&2; false; }
	$(Q)ls $(BUILD)/deb/patchbench_*.deb

clean:
	$(Q)rm -rf $(BUILD)

.PHONY: all agent t-io_uring bench gate test-programs test-setup quick test test-kernels simulate collector-cost fuzzers fuzz perf survive deb lint format install clean
-include $(C_FILES:%.c=$(BUILD)/%.d)
