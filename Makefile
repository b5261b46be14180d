PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt
TORCH_WHEELS ?= $(if $(wildcard /dev/nvidiactl /dev/dxg),,https://download.pytorch.org/whl/cpu/torch/)

.PHONY: install demo test test-llm test-air-gap lint bench docs

install: .venv/installed
	$(BIN)/localfact models pull

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable '.[dev]'
	touch $@

# Without the tools for development, and without CUDA's wheels where there is no NVIDIA driver.
demo: .venv/demo
	$(BIN)/localfact models pull
	$(BIN)/localfact demo

# Torch goes first and alone, or pip would wait on an unreachable TORCH_WHEELS for every package.
.venv/demo: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(if $(TORCH_WHEELS),$(BIN)/pip install --constraint constraints.txt --no-deps --retries 0 --find-links $(TORCH_WHEELS) torch)
	$(BIN)/pip install --constraint constraints.txt --editable .
	touch $@

test: install
	$(BIN)/localfact models pull --profile cpu-fast
	$(BIN)/localfact models pull --config tests/support/two-labels.yaml
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

# Runs every LLM stage against a live server. RECORD=1 also rewrites the replies that `make test` replays.
test-llm: install
	$(if $(LLM),,$(error Name the server: make test-llm LLM=http://127.0.0.1:8000))
	$(BIN)/pytest -q -m llm --llm '$(LLM)' $(if $(RECORD),--record)

# Installs a real bundle with the network cut, in the new folder DIR. Optional: PYTHON=/usr/bin/python3.
test-air-gap: install
	$(if $(DIR),,$(error Name a new folder to work in: make test-air-gap DIR=/tmp/gap))
	PYTHON='$(PYTHON)' scripts/cross-the-gap '$(DIR)'

# Rewrites the measured sections of docs/figures.md and benchmarks.md. Optional: LLM=URL, ONLY=step,step, ROWS=N, VECTORS=no.
bench: install
	$(if $(DATA),,$(error Name the folder of public data: make bench DATA=../shared/data))
	$(BIN)/python benchmarks/bench.py '$(DATA)' $(if $(LLM),--llm '$(LLM)') $(if $(ONLY),--only '$(ONLY)') \
		$(if $(ROWS),--rows '$(ROWS)') $(if $(filter no,$(VECTORS)),--no-vectors)

docs: .venv/installed
	$(BIN)/python scripts/cli-reference > docs/cli.md

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
