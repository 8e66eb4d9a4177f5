PYTHON ?= python3
# More than the cores of a small machine, since many tests wait on a clock.
WORKERS ?= 3
PYTEST_FLAGS ?= -m "not slow"
BIN := .venv/bin
READY := .venv/.ready
COMPILE := uv pip compile --quiet --universal --generate-hashes --python-version 3.11 --custom-compile-command "make lock"

.PHONY: demo check lint test setup lock fuzz

demo: $(READY)
	@$(BIN)/dawnpatrol demo

check: lint test

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: $(READY)
	$(BIN)/pytest -q -n $(WORKERS) --dist worksteal $(PYTEST_FLAGS)

fuzz: $(READY)
	$(BIN)/python -m pip install --quiet --require-hashes -r requirements-fuzz.txt
	$(BIN)/python -m tests.fuzz $(FUZZ_FLAGS)

setup: $(READY)

$(READY): requirements-dev.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "dawnpatrol needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --require-hashes -r requirements-dev.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation -e .
	@touch $@

lock:
	$(COMPILE) pyproject.toml -o requirements.txt
	$(COMPILE) pyproject.toml --group dev --constraint requirements.txt -o requirements-dev.txt
	$(COMPILE) --group fuzz -o requirements-fuzz.txt
