TARGET := $(or $(CARGO_TARGET_DIR),target)
# The Cargo profile that `make bench` measures. PROFILE=dev only shows that the benchmark works.
PROFILE ?= release
BINARIES = $(TARGET)/$(PROFILE:dev=debug)
LINTERS := $(TARGET)/venv/linters
PEER := $(TARGET)/venv/peer
PROGRAMS := floorwalker orchestrator worker $(addsuffix -agent,intent recommend consult trade logistics after-sales)
ARCHIVE = $(TARGET)/dist/floorwalker-$(shell uname -s | tr A-Z a-z)-$(shell uname -m).tar.gz
KUBERNETES_TOOLS ?= $(abspath $(TARGET))/kubernetes/tools
EXAMPLES := $(TARGET)/venv/examples
TRAINING := $(TARGET)/venv/training
WEB_TOOLS := node_modules/.package-lock.json

.PHONY: run test lint bench conformance medusa shopify-schema install
.PHONY: binaries dist packages chaos rolling overload soak fuzz kubernetes
.DELETE_ON_ERROR:

# The quick build, which `make test` goes on from. `make dist` has the optimised one.
run: install
	cargo build --workspace --bin floorwalker
	exec $(TARGET)/debug/floorwalker up --demo $(ARGS)

# The end-to-end tests start the binaries. The intent cases go first: they fetch the encoder into the shared
# cache, so that no conversation is played on n-grams alone.
test: install
	cargo build --workspace --bins
	cargo test --workspace --test cases -- --ignored
	cargo test --workspace --no-fail-fast
	$(TARGET)/debug/chaos faults --operations 80 --faults 16 --shoppers 8 --logs $(TARGET)/chaos
	$(TARGET)/debug/chaos rolling --rounds 1 --shoppers 4 --logs $(TARGET)/chaos
	$(MAKE) test-pages

.PHONY: test-pages
test-pages: install $(WEB_TOOLS)
	@sh tests/browser/install.sh $(if $(CHROMIUM),,chromium)
	cargo build --workspace --bins
	node tests/browser/main.js $(ARGS)

.PHONY: alerts
alerts:
	promtool test rules deploy/prometheus/alerts.test.yaml

# A macro declares these modules, so `cargo fmt` cannot find them.
FLOW_CODE = $(wildcard flows/*/*/*.rs)

.PHONY: format
format:
	cargo fmt --all
	rustfmt $(FLOW_CODE)

lint: $(LINTERS)/installed $(PEER)/installed $(WEB_TOOLS) examples
	cargo fmt --all --check
	rustfmt --check $(FLOW_CODE)
	npm run --silent lint
	cargo clippy --workspace --all-targets -- -D warnings
	$(LINTERS)/bin/ruff check .
	$(LINTERS)/bin/ruff format --check .
	$(LINTERS)/bin/mypy --python-executable $(PEER)/bin/python $$(git ls-files '*.py' ':!crates/*/tests/*' ':!examples')
	MYPYPATH=examples/python/generated $(LINTERS)/bin/mypy --python-executable $(EXAMPLES)/bin/python examples/python/gateway.py

bench: install $(PEER)/installed
	cargo build --profile $(PROFILE) --workspace --bins
	$(BINARIES)/bench --python $(PEER)/bin/python --output $(TARGET)/bench $(ARGS)

.PHONY: bench-encoder
bench-encoder: PACKAGE := --manifest-path tests/bench/encoder/Cargo.toml
bench-encoder:
	cargo fmt $(PACKAGE) --check
	cargo clippy $(PACKAGE) --release --target-dir $(TARGET) -- -D warnings
	RAYON_NUM_THREADS=1 cargo run $(PACKAGE) --release --target-dir $(TARGET)

binaries:
	cargo build --profile $(PROFILE) --locked --workspace --bins

# These four are explained in docs/reliability.md. ARGS=--help lists their options.
chaos: install binaries
	@$(BINARIES)/chaos faults --logs $(TARGET)/chaos $(ARGS)

rolling overload soak: install binaries
	@$(BINARIES)/chaos $@ --logs $(TARGET)/chaos $(ARGS)

fuzz: install
	cargo build --workspace --bins
	cargo test --workspace --no-run
	ulimit -d 4194304 && FUZZ_CASES=$(or $(CASES),20000) FUZZ_SEED=$(or $(SEED),1) \
	  timeout 1h cargo test --workspace --no-fail-fast -- --include-ignored fuzz_

dist:
	cargo build --profile $(PROFILE) --locked --workspace $(PROGRAMS:%=--bin %)
	rm -rf $(TARGET)/dist && mkdir -p $(TARGET)/dist/floorwalker/bin
	cp $(PROGRAMS:%=$(BINARIES)/%) $(TARGET)/dist/floorwalker/bin
	cp -R LICENSE README.md CHANGELOG.md docs $(TARGET)/dist/floorwalker
	tar -czf $(ARCHIVE) -C $(TARGET)/dist floorwalker

packages: install dist
	tests/package.sh $(ARCHIVE)
	tests/package.sh file://$(CURDIR)

# Needs Linux, root and micromamba.
kubernetes: install binaries $(KUBERNETES_TOOLS)/bin/kubectl
	env -i HOME="$$HOME" PATH="$(KUBERNETES_TOOLS)/bin:/usr/sbin:/usr/bin" \
	  unshare --net --pid --mount-proc --fork --kill-child \
	  python3 tests/kubernetes/prove.py --binaries $(BINARIES) --logs $(TARGET)/kubernetes/logs

$(KUBERNETES_TOOLS)/bin/kubectl:
	micromamba create --yes --prefix $(KUBERNETES_TOOLS) --channel conda-forge \
	  kubernetes-server kubernetes-client etcd docker-compose python grpcio

conformance: install
	cargo run --package conformance -- "$(or $(TAU2),$(error set TAU2 to the folder that holds db.json and expected.json))"

# The connector against a real Medusa, which takes Node 20 and 700 MB.
medusa: install $(TARGET)/node/medusa/installed
	cargo build --workspace --bin floorwalker
	MEDUSA_DIR=$(abspath $(TARGET)/node/medusa) cargo test --workspace --test e2e -- --ignored --nocapture medusa

# The connector's queries and the mock's data against Shopify's published schema.
shopify-schema: $(TARGET)/node/shopify/installed
	node $(TARGET)/node/shopify/validate.mjs crates/commerce/backends/src/shopify tests/shopify/store.json

$(TARGET)/node/medusa/installed: $(wildcard tests/medusa/*)
$(TARGET)/node/shopify/installed: $(wildcard tests/shopify/*)
$(TARGET)/node/medusa/installed $(TARGET)/node/shopify/installed:
	mkdir -p $(@D)
	cp $^ $(@D)
	cd $(@D) && npm install --ignore-scripts --no-audit --no-fund
	touch $@

.PHONY: examples test-examples
examples: $(EXAMPLES)/installed $(WEB_TOOLS)
	PATH="$(abspath $(EXAMPLES))/bin:$$PATH" sh examples/generate.sh
	npx tsc --project examples/typescript

test-examples: install examples
	cargo build --workspace --bins
	EXAMPLES_PYTHON=$(abspath $(EXAMPLES))/bin/python cargo test --workspace --test e2e -- --ignored examples::

# Trains the local reader's weights from the examples. Nothing else needs PyTorch.
.PHONY: reader
reader: $(TRAINING)/installed
	$(TRAINING)/bin/python training/train.py crates/agents/intent/model/reader.safetensors $(ARGS)

.PHONY: openapi
openapi:
	cargo run --quiet --package openapi > $(TARGET)/openapi.json
	mv $(TARGET)/openapi.json docs/openapi.json

install:
	@sh crates/base/servers/programs.sh install

$(WEB_TOOLS): package-lock.json
	@sh tests/browser/install.sh npm
	npm ci --ignore-scripts --no-audit --no-fund

$(LINTERS)/installed: .ci/requirements.txt
$(PEER)/installed: tests/bench/peer/requirements.txt
$(EXAMPLES)/installed: examples/python/requirements.txt
$(TRAINING)/installed: training/requirements.txt
$(LINTERS)/installed $(PEER)/installed $(EXAMPLES)/installed $(TRAINING)/installed:
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
