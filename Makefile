# make                      build every component whose dependencies are there; installs nothing
# make demo [MESH=x.ply]    trace a mesh, and write build/demo.png
# make test                 build with warnings as errors, and run the tests
# make test-arm             build the library for 64-bit Arm, and run its tests under QEMU
# make sanitize             run the CPU's tests under AddressSanitizer, UBSan and ThreadSanitizer
# make fuzz [SECONDS=600] [READERS='ply saved']
# make bench [MESHES=dir] [BENCH='options of bench/run.py']
# make wheel                write the Python package's release wheel to dist/
# make lint, make format, make clean
#
# The targets from demo to format first install what they lack. CMAKE_FLAGS goes to CMake.

BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MESHES ?= ../shared/meshes
PYTHON ?= $(CURDIR)/.deps/python/bin/python
# QEMU 7.2 aborts when a forked child starts a thread.
ARM_TESTS ?= !(*/forked_workers_*)
# Not cli_output: ThreadSanitizer holds a signal back while its process waits in fread.
THREADED_TESTS ?= cpu.(threads|building|degenerate|many|refit|properties)|cli_arrays
SECONDS ?= 600
# Code for X.0 runs on every X.y. The last also gets PTX.
WHEEL_GPUS ?= 75-real;80-real;90-real;100-real;120

export PATH := $(CURDIR)/.deps/venv/bin:$(PATH)
# A report must not look like the command line's own status of 1. Some tests ask for more memory
# than there is and expect NULL, and one starts threads after a fork.
SANITIZER_OPTIONS := abort_on_error=1 halt_on_error=1 external_symbolizer_path=/usr/bin/addr2line
export ASAN_OPTIONS ?= $(SANITIZER_OPTIONS) allocator_may_return_null=1 max_allocation_size_mb=2048
export UBSAN_OPTIONS ?= $(SANITIZER_OPTIONS) print_stacktrace=1
export TSAN_OPTIONS ?= $(SANITIZER_OPTIONS) die_after_fork=0
MAKEFLAGS += --no-print-directory

# Paths reach the shell through the environment, unexpanded, so that any character stays text.
unexport MESH MESHES
MAKEOVERRIDES :=
export BOXWOOD_MESH := $(value MESH)
export BOXWOOD_MESHES := $(value MESHES)

configure = cmake -S . -B $(BUILD) $(CMAKE_FLAGS)
with_python = -DPython_EXECUTABLE='$(PYTHON)'
compile = cmake --build $(BUILD) --parallel $(JOBS)
sanitized = cmake -S . -B $(BUILD)-$(1) --toolchain cmake/sanitize.cmake -DBOXWOOD_SANITIZER=$(1) \
    $(CMAKE_FLAGS) && cmake --build $(BUILD)-$(1) --parallel $(JOBS) --target
run_tests = --parallel $(JOBS) --output-on-failure --no-tests=error
files = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(1)))
sources = $(call files,'*.c' '*.cpp' '*.cu')
headers = $(call files,'*.h' '*.hpp' '*.cuh' '*.inc')

.PHONY: all demo test test-arm sanitize fuzz bench wheel lint format clean
.NOTPARALLEL:

all:
	$(configure)
	$(compile)

demo:
	@tools/install.sh $@
	$(configure)
	$(compile) --target boxwood_cli
	@$(BUILD)/boxwood demo $${BOXWOOD_MESH:+"$$BOXWOOD_MESH"} -o $(BUILD)/demo.png

test:
	@tools/install.sh $@
	$(configure) $(with_python) -DBOXWOOD_WERROR=ON
	$(compile)
	ctest --test-dir $(BUILD) $(run_tests)

test-arm:
	@tools/install.sh $@
	cmake -S . -B $(BUILD)-arm --toolchain cmake/arm.cmake -DBOXWOOD_CUDA=OFF -DBOXWOOD_WERROR=ON
	cmake --build $(BUILD)-arm --parallel $(JOBS) --target boxwood_tests
	qemu-aarch64 -L /usr/aarch64-linux-gnu $(BUILD)-arm/boxwood_tests cpu --small '$(ARM_TESTS)'

sanitize:
	@tools/install.sh $@
	$(call sanitized,asan) boxwood_tests boxwood_cli cli_number_test cli_allocation_test
	ctest --test-dir $(BUILD)-asan $(run_tests) -R '^(cpu\.|cli_)'
	$(call sanitized,tsan) boxwood_tests boxwood_cli
	ctest --test-dir $(BUILD)-tsan $(run_tests) -R '^($(THREADED_TESTS))$$'

fuzz:
	@tools/install.sh $@
	$(call sanitized,asan) boxwood_cli fuzz_files fuzz_saved
	BOXWOOD=$(BUILD)-asan/boxwood PYTHONPATH=tests/cli python3 -B tests/fuzz/run.py \
	    --seconds $(SECONDS) --jobs $(JOBS) $(READERS)

bench:
	@tools/install.sh $@
	$(configure)
	$(compile) --target bench_programs
	@python3 bench/run.py $(BUILD)/boxwood_bench --peers --meshes "$$BOXWOOD_MESHES" \
	    --cache $(BUILD)/scenes --results bench/results $(BENCH)

wheel:
	@tools/install.sh $@
	rm -rf $(BUILD)-wheel/plain $(BUILD)-wheel/repaired
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) '$(PYTHON)' -m pip wheel . --no-deps -w $(BUILD)-wheel/plain \
	    -C build-dir=$(BUILD)-wheel -C 'cmake.define.CMAKE_CUDA_ARCHITECTURES=$(WHEEL_GPUS)' \
	    -C cmake.define.BOXWOOD_WERROR=ON
	auditwheel repair $(BUILD)-wheel/plain/*.whl -w $(BUILD)-wheel/repaired
	tools/add_licences.sh $(BUILD)-wheel/repaired/*.whl
	tools/check_wheel.sh '$(PYTHON)' $(BUILD)-wheel/repaired/*.whl
	mkdir -p dist && cp $(BUILD)-wheel/repaired/*.whl dist

lint:
	@tools/install.sh $@
	$(configure) $(with_python)
	cmake -S . -B $(BUILD)-cpu -DBOXWOOD_CUDA=OFF
	@clang-format-22 --dry-run --Werror $(sources) $(headers)
	ruff format --check
	ruff check
	mypy $(filter-out tests/%,$(call files,'*.py' '*.pyi'))
	@tools/tidy.py --build $(BUILD) --build $(BUILD)-cpu $(sources)

format:
	@tools/install.sh $@
	@clang-format-22 -i $(sources) $(headers)
	ruff format

clean:
	rm -rf $(BUILD) $(BUILD)-arm $(BUILD)-cpu $(BUILD)-asan $(BUILD)-tsan $(BUILD)-wheel
