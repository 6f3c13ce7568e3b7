# Each target does its own set-up. README.md has the same steps without make.

# Keep these in step with requires-python in pyproject.toml.
OLDEST_PYTHON := 3.11
NEWEST_PYTHON := 3.14
PYTHON_NAMES := python3 python3.13 python3.12 python3.11 python3.14
IS_SUPPORTED := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))'

# The first supported Python on the PATH, unless the caller names one.
PYTHON ?= $(shell for name in $(PYTHON_NAMES); do $$name $(IS_SUPPORTED) 2> /dev/null && echo $$name && break; done)

DEVICE_TOOLS ?= $(HOME)/.cache/gestlet-devices
TEST_TOOLS ?= $(HOME)/.cache/gestlet-tests
BIN := .venv/bin
LOCK := requirements.lock
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check --prefer-binary --constraint $(LOCK)
CONDA_CREATE := micromamba create --quiet --yes --override-channels --channel conda-forge --prefix
# One thread each, so that the models which tests train do not depend on the number of cores.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest
IN_PARALLEL := --numprocesses=2 --dist=loadfile
OWN_TARGETS := --ignore=tests/devices --ignore=tests/cameras --ignore=tests/unlocked

MEDIAMTX_VERSION := 1.17.1
MEDIAMTX := $(TEST_TOOLS)/mediamtx-$(MEDIAMTX_VERSION)
ACTIONLINT := $(TEST_TOOLS)/actionlint
NEWEST := $(TEST_TOOLS)/python-$(NEWEST_PYTHON)

WEB_SOURCES := $(shell find sdk/web/src sdk/gestlet -name '*.ts' -o -name '*.onnx' -o -name '*.json')

.PHONY: demo-web lint-web
.PHONY: demo install lock lint lint-workflows test test-slow test-cameras test-unlocked test-devices models always

demo: .venv/.light
	$(BIN)/gestlet demo

demo-web: sdk/web/dist/index.js
	npm --prefix demo_app/web install && npm --prefix demo_app/web start

install: .venv/.full

# Moves every pin to the newest release. `make lock UPGRADE=` only follows a change to pyproject.toml.
UPGRADE ?= --upgrade
lock: .venv/pyvenv.cfg
	$(BIN)/python $(PIP_INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version $(OLDEST_PYTHON) \
		--custom-compile-command "make lock" --output-file $(LOCK) $(UPGRADE)

lint: .venv/.full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-web: sdk/web/dist/index.js
	npm --prefix sdk/web run lint
	npm --prefix demo_app/web install && npm --prefix demo_app/web run lint

lint-workflows: $(ACTIONLINT)/bin/actionlint
	PATH="$(ACTIONLINT)/bin:$$PATH" actionlint

test: lint models .venv-mediapipe/.ready
	$(PYTEST) $(IN_PARALLEL) $(OWN_TARGETS) -m "not slow"

test-slow: .venv/.full models .venv-mediapipe/.ready
	$(PYTEST) $(IN_PARALLEL) $(OWN_TARGETS) -m slow

# These play in real time, and mostly wait.
test-cameras: .venv/.full $(MEDIAMTX)/bin/mediamtx
	PATH="$(MEDIAMTX)/bin:$$PATH" $(PYTEST) --numprocesses=3 tests/cameras

test-unlocked: .venv/.full $(NEWEST)/bin/python
	GESTLET_NEWEST_PYTHON="$(NEWEST)/bin/python" $(PYTEST) $(IN_PARALLEL) tests/unlocked

test-devices: models
	tests/devices/setup.sh "$(DEVICE_TOOLS)" $(BIN)/python
	GESTLET_DEVICE_TOOLS="$(DEVICE_TOOLS)" $(PYTEST) $(IN_PARALLEL) tests/devices

models: .models/pose_landmarker_lite.task

.models/pose_landmarker_lite.task: | .venv/.full
	$(BIN)/python -m figures.peers.task_files .models

# An environment is kept only if its Python is supported and has pip. Otherwise it is made anew.
.venv/pyvenv.cfg .venv-mediapipe/pyvenv.cfg: always
	@if ! { $(@D)/bin/python $(IS_SUPPORTED) && $(@D)/bin/python -c 'import pip'; } 2> /dev/null; then \
		if ! "$(PYTHON)" $(IS_SUPPORTED) 2> /dev/null; then \
			echo "Gestlet needs Python $(OLDEST_PYTHON) to $(NEWEST_PYTHON)." \
				"Install one, or name it: make $(MAKECMDGOALS) PYTHON=/path/to/python" >&2; \
			exit 1; \
		fi; \
		echo "Making a new $(@D) with $(PYTHON)"; \
		"$(PYTHON)" -m venv --clear $(@D); \
	fi

.venv/.light: .venv/pyvenv.cfg pyproject.toml $(LOCK)
	$(BIN)/python $(PIP_INSTALL) --editable ".[camera]"
	touch $@

.venv/.full: .venv/pyvenv.cfg pyproject.toml $(LOCK)
	$(BIN)/python $(PIP_INSTALL) --editable ".[train,camera,mqtt,parquet,dev]"
	touch .venv/.light $@

# MediaPipe, the reference and the peer, brings an OpenCV of its own and so cannot share .venv.
.venv-mediapipe/.ready: .venv-mediapipe/pyvenv.cfg pyproject.toml $(LOCK)
	.venv-mediapipe/bin/python $(PIP_INSTALL) --editable ".[mediapipe]"
	touch $@

sdk/web/node_modules/.package-lock.json: sdk/web/package-lock.json
	npm --prefix sdk/web ci --no-audit --no-fund

sdk/web/dist/index.js: sdk/web/node_modules/.package-lock.json sdk/web/build.mjs sdk/web/tsconfig.json $(WEB_SOURCES)
	npm --prefix sdk/web run --silent build

$(MEDIAMTX)/bin/mediamtx:
	$(CONDA_CREATE) "$(MEDIAMTX)" mediamtx=$(MEDIAMTX_VERSION)

# actionlint checks a workflow's scripts too, if it finds shellcheck.
$(ACTIONLINT)/bin/actionlint:
	$(CONDA_CREATE) "$(ACTIONLINT)" actionlint shellcheck

$(NEWEST)/bin/python:
	$(CONDA_CREATE) "$(NEWEST)" python=$(NEWEST_PYTHON) python-gil
