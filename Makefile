# `make run` and `make test` set up everything that they need. Only python3 and make are assumed.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4
OPTIMIZE := abf_core/optimize

.NOTPARALLEL:
.PHONY: run test test-fast test-deploy lint bench animation browser

run: .venv/ready .venv/compiled
	$(BIN)/basis-explorer $(ARGS)

test: .venv/ready-test .venv/compiled browser
	$(PYTEST) --dist worksteal $(ARGS)

test-fast: .venv/ready-test .venv/compiled
	$(PYTEST) --dist worksteal -m 'not slow' --ignore tests/browser $(ARGS)

# Needs root, for the container.
test-deploy: .venv/ready-test .venv/compiled browser
	@sh scripts/need.sh "the deployment tools" "nginx redis-server buildah debootstrap git" nginx redis-server buildah debootstrap git
	@sh scripts/need.sh "LibreOffice and LaTeX" "libreoffice-calc-nogui libreoffice-l10n-de texlive-latex-base" soffice pdflatex
	@sh scripts/need.sh Firefox firefox-esr firefox-esr
	$(PYTEST) --dist loadfile tests/deploy $(ARGS)

lint: .venv/ready-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/ready-bench .venv/compiled browser
	$(BIN)/python -m benchmarks $(ARGS)

animation: .venv/ready-bench .venv/compiled browser
	$(BIN)/python -m scripts.animation

browser:
	@sh scripts/need.sh "Chromium and its driver" "chromium chromium-driver" "chromium|chromium-browser|google-chrome" chromedriver

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

# The compiled optimiser, after whichever installation is listed before it.
.venv/compiled: constraints.txt $(wildcard $(OPTIMIZE)/compiled/*.py) $(OPTIMIZE)/levenberg_marquardt.py
	@echo "Compiling the optimiser, once."
	$(BIN)/python -c 'import abf_core; abf_core.prepare()'
	touch $@

.venv/ready: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/ready-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[server,$*]'
	touch $@
