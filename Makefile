# `make run` and `make test` need only Python 3.11+: they set up .venv on first use.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint docs benchmark

run: .venv/app.installed
	$(BIN)/milviz $(ARGS)

test: .venv/dev.installed
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/dev.installed pretrained
	$(BIN)/python -m sphinx --fail-on-warning --fresh-env --quiet --conf-dir docs . build/site
	@echo "The manual is in build/site/index.html"

benchmark: .venv/dev.installed
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/dev.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable ".[dev]"
	touch $@ .venv/app.installed

# Python compiles the little of torch that it imports, which is quicker than pip compiling it all.
.PHONY: pretrained
pretrained: .venv/app.installed
	$(BIN)/python -m pip install --no-compile --editable ".[pretrained]"
