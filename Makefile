PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint browser benchmark

run: .venv/installed
	$(BIN)/penalty-playground $(ARGS)

test: .venv/installed-dev browser
	$(BIN)/pytest $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-dev browser
	$(BIN)/python -m tests.benchmarks $(ARGS)

# A Chromium on the PATH is used as it is. Root on Debian gets the system's; anyone else gets Playwright's.
browser: .venv/installed-dev
	@command -v chromium >/dev/null \
	  || { [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release && apt-get update -q && apt-get install -qy chromium; } \
	  || $(BIN)/playwright install chromium

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install -e .
	touch $@

.venv/installed-dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install -e '.[dev]'
	touch $@ .venv/installed
