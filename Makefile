PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: demo test lint bench pins

demo: .venv/installed
	$(BIN)/python manage.py demo --port $(PORT)

# With a PostgreSQL server to hand, the tests that use a database run a second time, on it.
test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4
	$(if $(WORKBENCH_TEST_POSTGRES),WORKBENCH_TEST_ON=postgresql $(BIN)/pytest -q -n auto --maxprocesses 4)

# Installs OpenSearch and Meilisearch with micromamba, and captures from both.
.PHONY: test-engines
test-engines: .venv/installed-dev
	$(BIN)/pytest -q tests/engines/check_*.py

# These take minutes, and docs/architecture.md says what each needs. The first two build from the last commit.
.PHONY: test-wheel test-image test-resilience
test-wheel test-image test-resilience: test-%: .venv/installed-dev
	$(BIN)/pytest -q -s tests/operating/check_$*.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: .venv/installed-dev .venv/bench/installed .venv/label-studio/installed
	$(BIN)/python -m benchmarks $(ONLY)

# Pins the dependencies that pyproject.toml names, for every platform.
pins: .venv/installed-dev
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate --group dev -c requirements.txt -o requirements-dev.txt
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate --group bench -o requirements-bench.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -q --disable-pip-version-check -r requirements.txt
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/python -m pip install -q --disable-pip-version-check -r requirements-dev.txt
	@touch $@

# ranx is large and limits NumPy's version, so it has an environment of its own.
.venv/bench/installed: requirements-bench.txt | $(BIN)/python
	$(BIN)/python -m venv .venv/bench
	.venv/bench/bin/python -m pip install -q --disable-pip-version-check -r requirements-bench.txt
	@touch $@

.venv/label-studio/installed: | .venv/installed-dev
	$(BIN)/python -m venv .venv/label-studio
	$(BIN)/uv pip install -q --compile-bytecode --python .venv/label-studio label-studio==1.23.2
	@touch $@
