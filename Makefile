# A thin front for the CMake presets. It creates the pinned conda environment on first use.

CONDA_TOOL := $(shell command -v micromamba || command -v mamba || command -v conda || true)
# The lock file lists x86-64 builds; other machines solve the same pins themselves.
ENV_FILE := $(if $(filter x86_64,$(shell uname -m)),environment.lock.yml,environment.yml)
# Outside the checkout, so that clones share it and the checkout's path may hold spaces.
ENV_DIR ?= $(or $(XDG_DATA_HOME),$(HOME)/.local/share)/rackcast/env-$(firstword $(shell cksum <$(ENV_FILE)))
IN_ENV = "$(CONDA_TOOL)" run $(if $(filter %/conda,$(CONDA_TOOL)),--no-capture-output) -p "$(ENV_DIR)"
JOBS ?= $(shell nproc)
PREFIX ?= ~/.local
PYTHON_VERSION ?= 3.12

.PHONY: all environment example install package test test-install lint check-alone format sanitize fuzz bench clean
.NOTPARALLEL:

all: environment
	@$(IN_ENV) tools/build release $(JOBS) rackcast

environment:
	@test -n "$(CONDA_TOOL)" || { \
	  echo "rackcast needs micromamba, mamba or conda. Install micromamba as its makers describe:"; \
	  echo "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"; exit 1; } >&2
	@test -f "$(ENV_DIR)/.complete" || { \
	  echo "Creating the environment in $(ENV_DIR). This takes about a minute, once."; \
	  "$(CONDA_TOOL)" env create -q -y -p "$(ENV_DIR)" -f $(ENV_FILE) && touch "$(ENV_DIR)/.complete"; }

example: all
	rm -rf build/example
	build/rackcast init build/example
	cd build/example && ../rackcast run experiment.json

# The paths go by the environment, which keeps any quotes and spaces in them.
install: export PREFIX := $(PREFIX)
install: environment
	@$(IN_ENV) tools/build release $(JOBS) rackcast_completions
	@$(IN_ENV) packaging/install

package: environment
	@$(IN_ENV) packaging/build-conda-package $(JOBS) $(PYTHON_VERSION)

test: environment
	@$(IN_ENV) tools/build release $(JOBS) all
	@$(IN_ENV) ctest --preset release -j $(JOBS)

# Outside the environment, which must not help the new ones.
test-install: all
	@CONDA_TOOL="$(CONDA_TOOL)" ENV_DIR="$(ENV_DIR)" tests/install/run $(ONLY)

sanitize: environment
	@$(IN_ENV) tools/build address $(JOBS) all
	@$(IN_ENV) ctest --preset address -j $(JOBS)
	@$(IN_ENV) tools/build thread $(JOBS) all
	@$(IN_ENV) ctest --preset thread -j $(JOBS)

fuzz: environment
	@$(IN_ENV) tools/build fuzz $(JOBS) rackcast_fuzz
	@$(IN_ENV) tools/fuzz --jobs $(JOBS) $(if $(FUZZ_SECONDS),--seconds $(FUZZ_SECONDS)) $(ONLY)

lint: environment
	@$(IN_ENV) tools/lint $(FILES)

check-alone: environment
	@$(IN_ENV) python tools/check_alone.py --jobs $(JOBS) $(FILES)

format: environment
	@$(IN_ENV) tools/lint --fix $(FILES)

bench: environment
	@$(IN_ENV) tools/build release $(JOBS) rackcast rackcast_python
	@$(IN_ENV) python bench/run.py build/rackcast $(if $(OPENDC2),--opendc2 "$(OPENDC2)") $(foreach name,$(ONLY),"$(name)")

clean:
	rm -rf build
