PYTHON ?= python3
VENV ?= .venv
SLOW ?= slow
BIN := $(VENV)/bin

.PHONY: bundle demo test test-slow lint docs

demo: $(VENV)/installed
	$(BIN)/bitextlake curate examples/shop.en-de.tsv --langs en-de --score-col 3 --corpus shop \
		--lake demo/lake --out demo/clean.tsv

test: $(VENV)/installed
	$(BIN)/pytest

test-slow: $(VENV)/installed
	$(BIN)/pytest -m "$(SLOW)"

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bundle: $(VENV)/installed
	$(BIN)/python deploy/bundle.py bundle $(WITH)

docs: $(VENV)/installed
	$(BIN)/python -m bitextlake.frame.reference docs

$(VENV)/installed: pyproject.toml setup.py
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
