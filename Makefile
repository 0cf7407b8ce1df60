# Every target first sets up a virtual environment, so Python 3.11 or later is all that a machine needs.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
MINUTES ?= 2
RUNS ?= runs
TEST_WORKERS ?= 2

.PHONY: demo test lint installs clean

demo: $(VENV)/has-plyforge
	$(BIN)/plyforge train checkers --minutes $(MINUTES) --out $(RUNS)/checkers
	$(BIN)/plyforge train examples/connect_four.py --minutes $(MINUTES) --out $(RUNS)/c4
	rm -rf $(RUNS)/checkers-match
	$(BIN)/plyforge match checkers alphabeta:depth=6,eval=$(RUNS)/checkers alphabeta:depth=2 --games 2 \
		--out $(RUNS)/checkers-match
	$(BIN)/plyforge analyse checkers --file $(RUNS)/checkers-match/games.pdn \
		--player alphabeta:depth=10,eval=$(RUNS)/checkers
	printf '11-15\nhint\nquit\n' | $(BIN)/plyforge play checkers --player alphabeta:time=1,eval=$(RUNS)/checkers
	@printf '\nYour turn: %s\n' "$(BIN)/plyforge play checkers --player alphabeta:time=1,eval=$(RUNS)/checkers"

test: $(VENV)/has-dev
	$(BIN)/python -m pytest -n $(TEST_WORKERS) $(TESTS)

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs the last commit from a wheel and from a git URL, and runs the main job outside the checkout.
# INSTALLS may name other Pythons to do it on; see `.ci/installs.py --help`.
installs: $(VENV)/has-dev
	$(BIN)/python .ci/installs.py $(INSTALLS)

clean:
	rm -rf $(VENV) build dist src/*.egg-info .*_cache .hypothesis

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-plyforge: $(VENV)/pyvenv.cfg pyproject.toml constraints.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e .
	touch $@

$(VENV)/has-dev: $(VENV)/pyvenv.cfg pyproject.toml constraints.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@ $(VENV)/has-plyforge
