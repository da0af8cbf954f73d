PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
NATIVE := $(shell find src -name '*.pyx' -o -name '*.pxd' -o -name '*.pxi')
LIBRARY := $(wildcard src/mscodec/runner/library/*) src/mscodec/include/mscodec.h
# The tests at the top level check the docs and the layout, and hardly any native code.
# Those that run other people's programs check files that the others check too, so they run once.
NO_CLIENTS := --ignore tests/export/test_timeline_perfetto.py \
	--ignore tests/database/test_msprof_analyze.py
NATIVE_TESTS ?= $(sort $(dir $(wildcard tests/*/test_*.py))) $(NO_CLIENTS)
FUZZ_TARGETS ?= decoder salvage dictionaries capture load samples archive framework
# The tests of one file share fixtures, so each file stays with one worker. `WORKERS=` uses none.
WORKERS ?= -n auto --maxprocesses 4 --dist loadfile
FUZZ_SECONDS ?= 240
FUZZ_SEED ?= 1
FUZZ_BINARIES ?= 300000

comma := ,
# Builds the package with the environment $(2) into build/$(1)/lib, apart from the usual build.
variant = $(2) $(BIN)/python setup.py --quiet build --build-base build/$(1) --build-lib build/$(1)/lib
# Python frees little at exit, and its own allocator would hide small overruns.
SANITIZED := ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc
LIBRARY_C := $(filter %.c,$(LIBRARY))
STRICT_CC := gcc -std=gnu11 -O1 -g -Wall -Wextra -Werror -pthread -fno-sanitize-recover=all \
	-Isrc/mscodec/include

.PHONY: build demo docs header test lint bench libraries sanitize unsigned-char fuzz clean

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ $(VENV)/.built

$(VENV)/.built: $(VENV)/.installed setup.py $(NATIVE) $(LIBRARY)
	$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

# In two steps, or make would build again what the installation has just built.
build: $(VENV)/.installed
	@$(MAKE) --no-print-directory --silent $(VENV)/.built

demo: build
	rm -rf build/demo
	$(BIN)/mscodec simulate build/demo/run
	$(BIN)/mscodec dump build/demo/run --tag node_basic_info | head -n 1
	$(BIN)/mscodec export build/demo/run -o build/demo/tables
	$(BIN)/mscodec timeline build/demo/run -o build/demo/run.pftrace
	$(BIN)/mscodec summary build/demo/run

docs: build
	$(BIN)/python docs/columns.py > docs/columns.md

header: build
	$(BIN)/python tools/header.py

test: build
	$(BIN)/python -m pytest $(WORKERS) $(ARGS)

lint: build
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" cython-lint $(NATIVE)
	$(BIN)/mypy

bench: build
	$(BIN)/python -m benchmarks $(ARGS)

# The C libraries of `mscodec run`: warnings as errors, three sanitizers, and damaged ELF files.
libraries: build
	rm -rf build/$@ && mkdir -p build/$@
	$(STRICT_CC) -O2 -Wconversion -Wshadow -fPIC -shared $(LIBRARY_C) -o build/$@/strict.so
	for sanitizer in address$(comma)undefined thread; do \
	    $(STRICT_CC) -fsanitize=$$sanitizer tests/runner/stress.c $(LIBRARY_C) -o build/$@/stress && \
	    $(BIN)/mscodec run --strict --calls acl --calls runtime -o build/$@/$$sanitizer -- \
	        build/$@/stress 1000 || exit; \
	done
	$(STRICT_CC) -fsanitize=address$(comma)undefined -Isrc/mscodec/runner/library fuzz/binary.c \
	    src/mscodec/runner/library/binary.c -o build/$@/fuzz
	$(BIN)/python fuzz/binary_seed.py | build/$@/fuzz $(FUZZ_SEED) $(FUZZ_BINARIES)

sanitize: build
	$(call variant,$@,CC=gcc CFLAGS='-O1 -g -fsanitize=address$(comma)undefined -fno-sanitize-recover=all')
	$(SANITIZED) PYTHONPATH=$(CURDIR)/build/$@/lib \
	LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	$(BIN)/python -m pytest $(WORKERS) --capture=sys $(or $(ARGS),$(NATIVE_TESTS))

# As on aarch64, where most captures are made. Tests build C programs with CC.
unsigned-char: build
	$(call variant,$@,CFLAGS='-O1 -funsigned-char')
	CC='$(CC) -funsigned-char' PYTHONPATH=$(CURDIR)/build/$@/lib \
	$(BIN)/python -m pytest $(WORKERS) $(or $(ARGS),$(NATIVE_TESTS))

# Needs clang, whose coverage marks lead the search through the native code too.
fuzz: build
	$(BIN)/python -m pip install --quiet --disable-pip-version-check atheris
	$(call variant,$@,CC=clang LDSHARED='clang -shared' CFLAGS='-O1 -g -fsanitize=address$(comma)fuzzer-no-link')
	for target in $(FUZZ_TARGETS); do \
	    $(SANITIZED) PYTHONPATH=build/$@/lib \
	    LD_PRELOAD="$$($(BIN)/python -c 'import atheris; print(atheris.path())')/asan_with_fuzzer.so" \
	    $(BIN)/python -m fuzz $$target build/$@/corpus/$$target \
	        -max_total_time=$(FUZZ_SECONDS) -timeout=20 $(ARGS) || exit; \
	done

clean:
	rm -rf $(VENV) build dist src/*.egg-info
	find src -name '*.so' -delete
	rm -rf src/mscodec/runner/lib64
