PYTHON ?= python3
VENV ?= .venv
SLOW ?= slow
BIN := $(VENV)/bin

# uv compiles nothing when it installs, so without the cache every Python worker would compile PySpark anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: bundle demo test test-spark test-slow lint docs

demo: $(VENV)/installed
	$(BIN)/bitextlake curate examples/shop.en-de.tsv --langs en-de --score-col 3 --corpus shop \
		--lake demo/lake --out demo/clean.tsv

test: $(VENV)/developing
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-spark: $(VENV)/developing
	BITEXTLAKE_ENGINE=spark $(BIN)/pytest -m every_engine

test-slow: $(VENV)/developing
	$(BIN)/pytest -m "$(SLOW)"

lint: $(VENV)/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

bundle: $(VENV)/developing
	$(BIN)/python deploy/bundle.py bundle $(WITH)

docs: $(VENV)/developing
	$(BIN)/python -m bitextlake.app.reference docs/reference

$(VENV)/installed: pyproject.toml setup.py
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable .
	touch $@

$(VENV)/developing: $(VENV)/installed
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable ".[dev]"
	touch $@
