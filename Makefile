# Each target does its own set-up. PYTHON must be 3.11 or later.
PYTHON ?= python3
DEVICE_TOOLS ?= $(HOME)/.cache/gestlet-devices
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# One thread each, so that the models which tests train do not depend on the number of cores.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest

.PHONY: demo install lint test test-devices models

demo: .venv/.light
	$(BIN)/gestlet demo

install: .venv/.full

lint: .venv/.full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint models .venv-mediapipe/.ready
	$(PYTEST) --numprocesses=2 --dist=loadfile --ignore=tests/devices

test-devices: models
	tests/devices/setup.sh "$(DEVICE_TOOLS)" $(BIN)/python
	GESTLET_DEVICE_TOOLS="$(DEVICE_TOOLS)" $(PYTEST) --numprocesses=2 --dist=loadfile tests/devices

models: .models/pose_landmarker_lite.task

.models/pose_landmarker_lite.task: | .venv/.full
	$(BIN)/python -m gestlet_benchmarks.peers.task_files .models

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.light: pyproject.toml | $(BIN)/python
	$(PIP) --editable ".[camera]"
	touch $@

.venv/.full: pyproject.toml | $(BIN)/python
	$(PIP) --editable ".[train,camera,keypoints,dev]"
	touch .venv/.light $@

# MediaPipe, the reference and the peer, brings an OpenCV of its own and so cannot share .venv.
.venv-mediapipe/.ready: pyproject.toml
	$(PYTHON) -m venv .venv-mediapipe
	.venv-mediapipe/bin/python -m pip install --quiet --disable-pip-version-check --editable ".[mediapipe]"
	touch $@
