# Each target sets up what it needs in a virtual environment inside the checkout.
PYTHON ?= python3
BIN = .venv/bin
RELEASED = 560b45a
# Compiling every module of every package takes longer than compiling the few that get imported.
INSTALL = install --quiet --no-compile
unexport PYTHONDONTWRITEBYTECODE
CONDA_CREATE = micromamba create --yes --quiet --override-channels --channel conda-forge --prefix
PYTEST = -m pytest -q
ON_TWO_CORES = -n 2 --dist worksteal
# Each of these runs in one process, so that it starts its server once. The long ones are first, for `make -j2`.
ENGINE_TESTS = test-spark test-trino test-postgres test-clickhouse test-hosted test-dialects test-dbt test-browser

.PHONY: demo test test-slow test-oldest test-engines test-all $(ENGINE_TESTS) lint lint-style lint-types
.PHONY: bench bench-accuracy bench-blind bench-scorecards bench-warehouses bench-check paper

demo: .venv/.base
	@$(BIN)/fairsql demo

test: .venv/.test
	$(BIN)/python $(PYTEST) $(ON_TWO_CORES) --part=quick

# These need LibreOffice Calc.
test-slow: .venv/.all .venv-extensions/.ready .venv-peers/.ready
	$(BIN)/python $(PYTEST) $(ON_TWO_CORES) --part=slow

# The quick tests. Old releases of dependencies warn about each other, so only fairsql's own are errors here.
test-oldest: .venv-oldest/.test
	.venv-oldest/bin/python $(PYTEST) $(ON_TWO_CORES) --part=quick -W default -W error::fairsql.FairSQLWarning

# Between them, these need PostgreSQL's server programs, PgBouncer, Java 17 or later, Chromium and micromamba.
$(ENGINE_TESTS): test-%: .venv/.all
	$(BIN)/python $(PYTEST) --part=$*

test-trino: .venv-trino/.ready
test-hosted: .venv/.zetasql
test-dialects: .venv/.zetasql .mysql/bin/mysqld
test-dbt: .venv-dbt/.ready

test-engines: $(ENGINE_TESTS)

test-all: test test-slow
	$(MAKE) -j2 --output-sync test-engines

lint: lint-style lint-types

lint-style: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports

# mypy reads the types of every optional dependency.
lint-types: .venv/.all
	$(BIN)/mypy

bench: .venv/.test
	$(BIN)/python -m benchmarks.speed --against $(RELEASED) $(ARGS)

bench-accuracy: .venv/.test
	$(BIN)/python -m benchmarks.accuracy $(ARGS)

bench-blind: .venv/.test
	$(BIN)/python -m benchmarks.blind $(ARGS)

bench-scorecards: .venv-peers/.ready
	.venv-peers/bin/python -m benchmarks.scorecards $(ARGS)

bench-warehouses: .venv/.all .venv-trino/.ready
	$(BIN)/python -m benchmarks.warehouses $(ARGS)

# At a tiny size, only to see that the benchmarks run and that the contenders agree.
# Beside another job, the threads of boosted trees spin as they wait for each other, and take many times as long.
bench-check: export OMP_NUM_THREADS = 1
bench-check: .venv/.all .venv-peers/.ready .venv-trino/.ready
	$(BIN)/python -m benchmarks.speed --rows 50000 --repeats 1
	$(BIN)/python -m benchmarks.accuracy German
	$(BIN)/python -m benchmarks.audits --rows 50000
	$(BIN)/python -m benchmarks.scoring --rows 50000 --repeats 1
	$(BIN)/python -m benchmarks.decide --lines 2000
	$(BIN)/python -m benchmarks.blind --rows 5000 speed peer-speed
	.venv-peers/bin/python -m benchmarks.scorecards --rows 5000 speed
	$(BIN)/python -m benchmarks.warehouses --rows 20000

paper: .venv/.test
	$(BIN)/python -m benchmarks.paper $(ARGS)

%/bin/pip:
	$(PYTHON) -m venv $*
	$*/bin/python -m pip install --quiet "pip>=25.1"

.PRECIOUS: %/bin/pip

.venv/.base: pyproject.toml | .venv/bin/pip
	$(BIN)/pip $(INSTALL) -e .
	touch $@

.venv/.lint: pyproject.toml | .venv/bin/pip
	$(BIN)/pip $(INSTALL) --group lint
	touch $@

.venv/.test: pyproject.toml | .venv/bin/pip
	$(BIN)/pip $(INSTALL) -e ".[excel,report,sklearn]" --group test
	touch $@

.venv/.all: pyproject.toml | .venv/bin/pip
	$(BIN)/pip $(INSTALL) -e ".[bigquery,chdb,clickhouse,databricks,excel,postgres,report,sklearn,snowflake,spark,trino]" \
		--group test --group slow --group engines --group lint
	touch $@ .venv/.lint .venv/.test

.venv-dbt/.ready: examples/dbt/requirements.txt | .venv-dbt/bin/pip
	.venv-dbt/bin/pip $(INSTALL) -r $<
	touch $@

# optbinning pins its own versions of what fairsql's tests use. scorecardpy fails on pandas 3, so it gets one apart.
.venv-peers/.ready: pyproject.toml | .venv-peers/bin/pip
	.venv-peers/bin/pip $(INSTALL) -e . --group peers
	.venv-peers/bin/pip $(INSTALL) --upgrade --no-deps --target $(@D)/pandas-2 "pandas<3" pytz tzdata
	touch $@

# The newest DuckDB whose extensions are on PyPI. A third party packages them, so the tests run none of those packages'
# code, and load only the extension files, whose signatures DuckDB checks.
.venv-extensions/.ready: | .venv/bin/pip
	$(BIN)/pip $(INSTALL) --no-deps --only-binary :all: --target $(@D) \
		duckdb==1.5.5 duckdb-extension-ducklake==1.5.5 duckdb-extension-sqlite-scanner==1.5.5
	touch $@

.venv-trino/.ready:
	$(CONDA_CREATE) $(CURDIR)/$(@D) trino-server=434
	touch $@

.mysql/bin/mysqld:
	$(CONDA_CREATE) $(CURDIR)/.mysql mysql-server

# Compiled once here, or each run of the tests would do it.
.venv/.zetasql: .venv/.all
	$(BIN)/python -m tests.sql.zetasql_module
	touch $@

.venv-oldest/.test: pyproject.toml | .venv-oldest/bin/pip
	$(PYTHON) .ci/oldest.py > .venv-oldest/constraints.txt
	.venv-oldest/bin/pip $(INSTALL) -c .venv-oldest/constraints.txt -e ".[excel,report,sklearn]" --group test --group slow
	touch $@
