# `make run` and `make test` each do all their own set-up.

PYTHON ?= python3
BIN := .venv/bin
MESA := libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libglx-mesa0 libglu1-mesa
PLAYER := shadows/export/player
TEST_TOOLS := xvfb xdotool chromium glslang-tools spirv-cross mesa-vulkan-drivers

.PHONY: run test quick lint lock page pictures settings

run: .venv/installed
	@sh .ci/debian-packages.sh $(MESA)
	@if [ -n "$$DISPLAY" ] || [ "$$(uname)" != Linux ]; then $(BIN)/python app.py $(ARGS); else \
	    echo "There is no display, so the picture goes to a file."; \
	    $(BIN)/python app.py render $(ARGS) -o "$(CURDIR)/showcase.png"; fi

test: .venv/installed-dev
	@sh .ci/debian-packages.sh $(MESA) $(TEST_TOOLS)
	$(BIN)/python -m pytest -n auto --maxprocesses 4 $(ARGS)

# The tests that take under a minute together, and need no browser or X server.
quick: .venv/installed-dev
	@sh .ci/debian-packages.sh $(MESA)
	$(BIN)/python -m pytest -n auto --maxprocesses 4 -m quick $(ARGS)

lint: .venv/installed-dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npx eslint $(PLAYER)
	npx prettier --check "$(PLAYER)/*.js"
	npx tsc

# The demo as one page, with the built-in scenes that have one sun or spot.
page: .venv/installed
	$(BIN)/python app.py publish showcase chapel contact cut-off foliage layers deep -o demo.html

# The pictures of docs/images, from the code as it stands.
pictures: .venv/installed
	$(BIN)/python docs/scripts/pictures.py

# The settings' help in config.toml, from their fields.
settings: .venv/installed
	$(BIN)/python docs/scripts/settings.py

# Pins every version anew. It needs uv.
lock:
	uv pip compile -q pyproject.toml --extra dev --universal --python-version 3.11 \
	    --no-header --no-annotate -o requirements.lock

node_modules/.package-lock.json: package-lock.json
	@command -v npm >/dev/null || sh .ci/debian-packages.sh nodejs npm
	npm ci --silent

$(BIN)/pip:
	@$(PYTHON) -c "import ensurepip" 2>/dev/null || sh .ci/debian-packages.sh python3-venv
	$(PYTHON) -m venv .venv

.venv/installed: requirements.lock pyproject.toml | $(BIN)/pip
	@echo "Installing the pinned Python packages into .venv."
	$(BIN)/pip install -q --disable-pip-version-check -c requirements.lock -e .
	@touch $@

.venv/installed-dev: requirements.lock pyproject.toml | $(BIN)/pip
	@echo "Installing the pinned Python packages and the test tools into .venv."
	$(BIN)/pip install -q --disable-pip-version-check -c requirements.lock -e ".[dev]"
	@touch $@ .venv/installed
