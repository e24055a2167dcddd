PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
ALL := .venv/.all
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest
# These run through the resident service first, and then again without it.
HOOK_SUITES := tests/hosts tests/gate/approval tests/gate/breakers tests/gate/faults \
	tests/gate/test_every_deny_holds.py tests/storage/snapshots tests/testguard/session \
	--ignore tests/hosts/test_service.py

.PHONY: demo test lint e2e bench fuzz index shapes

demo: $(READY)
	@$(BIN)/python examples/demo.py

# THOROUGH=1 tries four times as many generated inputs.
test: $(READY)
	$(PYTEST) -n 3 --dist worksteal --ignore tests/e2e -m 'not slow'

lint: $(ALL)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --cache-dir .import_linter_cache

e2e: $(ALL)
	PYTHON=$(BIN)/python tests/e2e/install-tools .tools
	$(PYTEST) -n 2 tests/e2e
	$(PYTEST) -n 2 --ignore tests/e2e -m slow
	HOOKS=in-process $(PYTEST) -n 2 $(HOOK_SUITES)

bench: $(ALL)
	$(BIN)/python benchmarks/hook_time.py
	$(BIN)/python benchmarks/supervision.py
	$(BIN)/python benchmarks/snapshots.py
	$(BIN)/python benchmarks/decisions.py
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/gate_overhead.py
	$(BIN)/python benchmarks/test_guard.py
	$(BIN)/python benchmarks/traces.py
	$(BIN)/python benchmarks/inbox.py
	$(BIN)/python benchmarks/team.py
	$(BIN)/python benchmarks/scale.py

FUZZ_SECONDS ?= 90
fuzz: $(READY)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[fuzz]'
	for target in shell validity patch payloads transcripts; do \
		$(BIN)/python tools/fuzz/run.py $$target --seconds $(FUZZ_SECONDS) || exit; done

index: $(READY)
	$(BIN)/python tools/index_programs.py
	$(BIN)/ruff format --quiet src/gatepost/effects/catalog/index.py

shapes: $(READY)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --upgrade kingfisher-secret-scanner
	$(BIN)/python tools/token_shapes.py

$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo 'Gatepost needs Python 3.11 or later. Name one with: make PYTHON=python3.12' >&2; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@

# The frameworks are large, and `make test` does without them.
$(ALL): $(READY)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[all]'
	@touch $@
