PYTHON ?= python3
BIN := .venv/bin
WORKERS ?= 2
PYTEST := -m pytest -n $(WORKERS) --dist loadfile
SERVER := integration_tests/with_engine.py
TARGETS := trino snowflake bigquery databricks redshift
BENCH := PYTHONPATH=integration_tests
# For our own environments only: dbt-core 1.12 downloads a parser while it installs.
CORE := "dbt-core>=1.10.8,<1.12"
# Debian's names. On another system, install the same programs yourself.
APT := $(if $(filter 0,$(shell id -u)),,sudo) sh -c 'apt-get update -q && apt-get install -qy --no-install-recommends "$$@"' apt

export DO_NOT_TRACK := 1
# uv compiles nothing ahead, so without this each start of dbt would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: $(addprefix test-,$(TARGETS)) test-dbt2 test-dbt2-postgres test-live
.PHONY: demo test test-postgres test-spark test-versions test-packaging lint format \
	bench bench-detection bench-postgres bench-spark bench-trino postgres java chromium

demo: .venv/ready
	$(BIN)/tidegauge demo

test: .venv/ready
	$(BIN)/python $(PYTEST) -m "not packaging" $(ARGS)

test-postgres: .venv/ready postgres chromium
	$(BIN)/python $(SERVER) postgres $(BIN)/python $(PYTEST) $(ARGS)

# The short pass by default; ARGS="" runs everything, which takes hours.
test-spark: ARGS ?= -m core
test-spark: .venv/spark-ready java
	$(BIN)/python $(SERVER) spark $(BIN)/python $(PYTEST) $(ARGS)

# Each of these runs the whole suite; ARGS="-m core" is the short pass.
$(addprefix test-,$(TARGETS)): test-%: .venv-%/ready
	.venv-$*/bin/python $(SERVER) $* .venv-$*/bin/python $(PYTEST) -rs $(ARGS)
test-redshift: postgres
test-trino test-dbt2 test-dbt2-postgres: chromium
test-databricks: java

test-dbt2: export LD_LIBRARY_PATH := $(CURDIR)/.venv-dbt2/server/lib
test-dbt2: export ADBC_DRIVER_PATH := $(CURDIR)/.venv-dbt2/server/lib
test-dbt2: export DBT_DISABLE_VERSION_CHECK := 1
test-dbt2: .venv-dbt2/ready
	.venv-dbt2/bin/python $(PYTEST) -rs $(ARGS)

# dbt 2 takes Apache's driver for the one that it would download, once that is in its cache.
# Its SQL for ephemeral models needs PostgreSQL 16 or later, which goes where the server's user can read it.
DRIVERS = $(CURDIR)/.venv-dbt2/cache/com.getdbt/adbc/$(shell uname -m)-manylinux_2_17-linux-gnu
test-dbt2-postgres: export XDG_CACHE_HOME := $(CURDIR)/.venv-dbt2/cache
test-dbt2-postgres: export DBT_ALLOW_EXPERIMENTAL_ADAPTERS := true
test-dbt2-postgres: .venv-dbt2/ready postgres
	mkdir -p $(DRIVERS)
	ln -sf $(CURDIR)/.venv-dbt2/lib/python*/site-packages/adbc_driver_postgresql/libadbc_driver_postgresql.so \
		$(DRIVERS)/libadbc_driver_postgresql-0.21.0+dbt0.21.0.so
	folder=$$(mktemp -d) && trap 'rm -rf $$folder' EXIT && chmod 755 $$folder && \
	micromamba create -qy -p $$folder/server -c conda-forge postgresql=17 && \
	PATH=$$folder/server/bin:$$PATH .venv-dbt2/bin/python $(SERVER) postgres .venv-dbt2/bin/python $(PYTEST) -rs $(ARGS)

test-live: .venv/ready
	@test -n "$(PROFILE)" || { echo "Name a profile of your profiles.yml: make $@ PROFILE=name"; exit 2; }
	export TIDEGAUGE_PROFILE="$(PROFILE)" PYTHONPATH=integration_tests; \
	engine=$$($(BIN)/python -c "from harness.engines import ENGINE; print(ENGINE)") && \
	$(MAKE) .venv-$$engine/ready && .venv-$$engine/bin/python $(PYTEST) -rs $(ARGS)

test-versions: .venv-1.10/ready .venv-1.12/ready
	.venv-1.10/bin/python $(PYTEST) -m core
	.venv-1.12/bin/python $(PYTEST) -m core

test-packaging: .venv/ready
	$(BIN)/python -m pytest -m packaging

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m tools.layers

format: .venv/ready
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: .venv/ready chromium $(if $(DATA),bench-detection)
	set -e; for name in gaps groups wide comparing scale limits runs metrics artifacts overhead history segment_values; do \
		$(BENCH) $(BIN)/python -m benchmarks.$$name; done

# DATA holds the folders daily_counts, events and deliveries, or is one of them.
holding = $(dir $(firstword $(wildcard $(DATA)/*.$(2) $(DATA)/$(1)/*.$(2))))
bench-detection: DAILY = $(call holding,daily_counts,csv)
bench-detection: EVENTS = $(filter-out $(FEEDS),$(call holding,events,parquet))
bench-detection: FEEDS = $(dir $(wildcard $(DATA)/deliveries/SOURCES.tsv $(filter %deliveries %deliveries/,$(DATA))/SOURCES.tsv))
bench-detection: .venv/ready
	@test -n "$(DATA)" || { echo "Name the folder of real data: make $@ DATA=path"; exit 2; }
	$(if $(DAILY),$(BENCH) $(BIN)/python -m benchmarks.detection $(DAILY))
	$(if $(FEEDS),$(BENCH) $(BIN)/python -m benchmarks.feeds $(FEEDS))
	set -e; for name in $(if $(EVENTS),slices long_tails hours columns pauses changed_past comparing mornings); do \
		$(BENCH) $(BIN)/python -m benchmarks.$$name $(EVENTS); done
	@test -n "$(DAILY)$(EVENTS)$(FEEDS)" || { echo "$(DATA) holds no daily counts, events or deliveries"; exit 2; }

bench-postgres: .venv/ready postgres
	$(BENCH) $(BIN)/python $(SERVER) postgres $(BIN)/python -m benchmarks.overhead

bench-spark: .venv/spark-ready java
	$(BENCH) $(BIN)/python $(SERVER) spark $(BIN)/python -m benchmarks.overhead 5

bench-trino: .venv-trino/ready
	$(BENCH) .venv-trino/bin/python $(SERVER) trino .venv-trino/bin/python -m benchmarks.overhead 5

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e ".[dev]" $(CORE)
	touch $@

.venv/spark-ready: .venv/ready
	$(BIN)/pip install -q -e ".[spark]" "dbt-spark[PyHive]" $(CORE)
	touch $@

# An environment for each adapter and each version of dbt, with what stands in for its engine.
.venv-%/ready: NEEDS = -e ".[$*]" $(CORE)
.venv-1.10/ready: NEEDS = dbt-duckdb "dbt-core>=1.10.8,<1.11"
.venv-1.12/ready: NEEDS = dbt-duckdb dbt-core==1.12.0 --only-binary dbt-core-experimental-parser
.venv-dbt2/ready: NEEDS = duckdb==1.5.1 dbt-core==2.0.0a4 --only-binary dbt-core
.venv-snowflake/ready: MORE = "fakesnow[server]==0.12.1" "snowflake-connector-python<5"
.venv-bigquery/ready: MORE = zetasql==0.1.5
.venv-databricks/ready: MORE = pyspark pyhive thrift_sasl pure-sasl
.venv-trino/ready: CONDA = trino-server=434
.venv-trino/ready: MORE = playwright
.venv-dbt2/ready: MORE = playwright psycopg2-binary adbc-driver-postgresql==1.13.0
.venv-dbt2/ready: CONDA = libduckdb=1.5.1
.venv-%/ready: pyproject.toml | .venv/ready
	$(PYTHON) -m venv --without-pip $(@D)
	$(BIN)/uv pip install -q --python $(@D) -e ".[test]" $(NEEDS) $(MORE)
	$(if $(CONDA),micromamba create -qy -p $(CURDIR)/$(@D)/server -c conda-forge $(CONDA))
	touch $@

postgres:
	test -x "$$(pg_config --bindir)/initdb" || $(APT) postgresql libpq-dev

java:
	command -v java || $(APT) openjdk-17-jre-headless

chromium:
	command -v chromium || $(APT) chromium
