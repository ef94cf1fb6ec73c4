PYTHON ?= python3
PORT ?= 8001
BIN := .venv/bin
PYTEST = $(BIN)/pytest -n 2 --dist worksteal $(PYTEST_ARGS)
QUICK := not server and not slow
# Recorded logs and histories are full of hashes, and their keys are made for the tests.
RECORDED := ^(tests/fixtures|tests/workflows/histories|tarmac/web/sample)/
export PATH := $(CURDIR)/$(BIN):$(PATH)
# The tests start hundreds of processes, and without bytecode each would compile the whole source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run desk check test lint audit dist tools soak simulate clean

# The storm on Temporal, then its verification.
run: .venv/installed $(BIN)/temporal
	$(BIN)/tarmac run storm-dfw --engine temporal --out out
	$(BIN)/tarmac verify out/log.jsonl --history

# A sample shift in a home of its own, which goes when the desk is stopped.
desk: .venv/installed
	@export TARMAC_HOME="$$(mktemp -d)" TARMAC_DB_URL= TARMAC_SIGNING_KEY_FILE=; trap 'rm -rf "$$TARMAC_HOME"' EXIT; trap 'exit 0' INT TERM; set -e; \
	$(BIN)/tarmac run examples/desk-day --out "$$TARMAC_HOME/out" --engine inline --keep-open --require-approval --run-id sample >/dev/null; \
	$(BIN)/tarmac flight sample TM104 --cancel --by Operations --reason "No crew" >/dev/null; \
	$(BIN)/tarmac desk sample --port $(PORT)

check: lint
	$(PYTEST) -m '$(QUICK)'

# Tracing would double the time of the slow tests, so coverage is that of the quick ones.
test: lint tools
	$(PYTEST) -m '$(QUICK)' --cov
	$(PYTEST) -m 'not ($(QUICK))'

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy scripts --allow-untyped-calls --follow-imports=silent --explicit-package-bases
	$(BIN)/lint-imports --no-logo
	git ls-files -z | grep -zvE '$(RECORDED)' | xargs -0 $(BIN)/detect-secrets-hook --no-verify --exclude-lines 'USER:PASSWORD|sk-wrong|a-secret-token'

audit: .venv/installed-dev
	$(BIN)/pip-audit --skip-editable

dist: .venv/installed-dev
	$(BIN)/python -m build --wheel --no-isolation --outdir dist .
	$(BIN)/python -m build --wheel --no-isolation --outdir dist packaging/society

tools: $(BIN)/temporal $(BIN)/initdb $(BIN)/chromium $(BIN)/docker-compose

soak: .venv/installed-dev $(BIN)/temporal $(BIN)/initdb
	$(BIN)/python -m scripts.soak --kills 100

simulate: .venv/installed-dev $(BIN)/initdb
	$(BIN)/python -m scripts.simulator --faults 10000

clean:
	rm -rf .venv .tools

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ .venv/installed

$(BIN)/temporal: | .venv/installed
	sh scripts/provide.sh $(@F)

$(BIN)/initdb $(BIN)/chromium $(BIN)/docker-compose: | .venv/installed-dev
	sh scripts/provide.sh $(@F)
