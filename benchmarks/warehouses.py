"""Fit inside PostgreSQL, Spark, Trino and ClickHouse, against what their users would otherwise do.

    python -m benchmarks.warehouses [--rows N] [--repeats N] [postgres|spark|trino|clickhouse]

It starts the same throwaway servers as the tests. The contenders take turns, and the figures are medians.
"""

import argparse
import io
import multiprocessing
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

import fairsql
from benchmarks.cases import peak_megabytes
from benchmarks.data import FAVORABLE, adult_shaped
from tests.engines import servers, warehouses
from tests.engines.trino_server import trino_server

DEFAULT_ROWS = {"postgres": 2_000_000, "spark": 10_000_000, "trino": 5_000_000, "clickhouse": 10_000_000}
_WARM_UP_ROWS = 20_000
_TRINO_SAMPLE_ROWS = 100_000


def fairsql_fit(con: Any, table: str) -> None:
    warnings.simplefilter("ignore", fairsql.FairSQLWarning)
    model = fairsql.fit(con, table, target="income", favorable=FAVORABLE, sensitive="sex", exclude="id", progress=False)
    rates = model.groups["selection_rate"].to_pylist()
    assert len(model.features) == 11 and max(rates) - min(rates) < 0.01


def fetching_contender() -> Callable[[Any, str], None]:
    """COPY into Arrow's parser with text as categories, which is far faster than read_sql or a cursor."""
    from benchmarks.contenders import pandas_stack_on

    def fit(con: Any, table: str) -> None:
        names = [column.name for column in con.execute(f"SELECT * FROM {table} LIMIT 0").description]
        columns, text = ", ".join(name for name in names if name not in ("id", "race")), io.BytesIO()
        with con.cursor().copy(f"COPY {table} ({columns}) TO STDOUT (FORMAT csv, HEADER)") as copy:
            text.writelines(copy)
        options = pyarrow.csv.ConvertOptions(auto_dict_encode=True, strings_can_be_null=True)
        rates = pandas_stack_on(
            pyarrow.csv.read_csv(pa.py_buffer(text.getbuffer()), convert_options=options).to_pandas()
        )
        assert abs(rates["Male"] - rates["Female"]) < 0.05

    return fit


def mllib_fit(spark: Any, table: str) -> None:
    """Indexing, binning and NaiveBayes, each over all its columns at once. It sets no cutoff for any group."""
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import NaiveBayes
    from pyspark.ml.feature import OneHotEncoder, QuantileDiscretizer, StringIndexer, VectorAssembler

    frame = spark.table(table).drop("id", "race", "sex")
    frame = frame.withColumn("label", (frame["income"] == FAVORABLE).cast("double")).drop("income")
    texts, numbers = ([name for name, type_ in frame.dtypes if type_ == wanted] for wanted in ("string", "int"))
    indexed, binned = [f"{name}_code" for name in texts], [f"{name}_code" for name in numbers]
    flags = [f"{name}_flags" for name in texts + numbers]
    stages = [
        StringIndexer(inputCols=texts, outputCols=indexed, handleInvalid="keep"),
        QuantileDiscretizer(inputCols=numbers, outputCols=binned, numBuckets=16, relativeError=0.01),
        # MLlib has no categorical model, but a multinomial one over one flag per value is the same.
        OneHotEncoder(inputCols=indexed + binned, outputCols=flags, dropLast=False),
        VectorAssembler(inputCols=flags, outputCol="features"),
        NaiveBayes(),
    ]
    assert Pipeline(stages=stages).fit(frame).stages[-1].numClasses == 2


def _seconds(fit: Callable[[Any, str], None], con: Any, table: str) -> float:
    started = time.perf_counter()
    fit(con, table)
    return time.perf_counter() - started


def _client(contender: str, url: str, table: str) -> tuple[float, float]:
    """One fit's seconds, without imports, and this process's peak megabytes."""
    import psycopg

    fit = fairsql_fit if contender == "fairsql" else fetching_contender()
    with psycopg.connect(url) as con:
        return _seconds(fit, con, table), peak_megabytes()


def on_postgres(path: Path, rows: int, repeats: int) -> None:
    import psycopg

    sizes = {"small": rows // 4, "large": rows}
    with servers.postgres_server() as template:
        url = template.format(user="postgres", database="postgres")
        with psycopg.connect(url, autocommit=True) as con:
            for table, size in sizes.items():
                warehouses.Postgres(con).load(table, pq.read_table(path).slice(0, size))
                con.execute(f"VACUUM {table}")
            print(f"PostgreSQL {con.info.parameter_status('server_version')}, default settings")
        runs: dict[tuple[str, str], list] = {(c, table): [] for table in sizes for c in ("fairsql", "pandas stack")}
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
            for _ in range(repeats):
                for (contender, table), found in runs.items():
                    found.append(fresh.submit(_client, contender, url, table).result())
    medians = {key: [statistics.median(each) for each in zip(*found, strict=True)] for key, found in runs.items()}
    for (contender, table), (seconds, megabytes) in medians.items():
        print(f"  {contender:<13}{sizes[table]:>12,} rows {seconds:7.1f} s {megabytes:6.0f} MB in the client")
    ours, theirs = medians["fairsql", "large"], medians["pandas stack", "large"]
    print(f"  speed against the pandas stack: {theirs[0] / ours[0]:.2f}x (target 2x)")
    print(f"  client memory at 4x the rows: {ours[1] / medians['fairsql', 'small'][1]:.2f}x (target flat)")


def on_spark(path: Path, rows: int, repeats: int) -> None:
    settings = {"spark.driver.memory": "4g", "spark.driver.extraJavaOptions": ""}
    spark = servers.spark_session(path.parent, "local[*]", **settings)
    spark.read.parquet(str(path)).createTempView("large")
    spark.table("large").where(f"id < {_WARM_UP_ROWS}").createTempView("small")
    contenders = {"fairsql": fairsql_fit, "MLlib": mllib_fit}
    for fit in contenders.values():
        fit(spark, "small")  # so that neither pays for a cold JVM
    runs = [[_seconds(fit, spark, "large") for fit in contenders.values()] for _ in range(repeats)]
    medians = dict(zip(contenders, map(statistics.median, zip(*runs, strict=True)), strict=True))
    print(f"Spark {spark.version}, {spark.sparkContext.defaultParallelism} cores")
    for contender, seconds in medians.items():
        print(f"  {contender:<13}{rows:>12,} rows {seconds:7.1f} s")
    print(f"  speed against MLlib: {medians['MLlib'] / medians['fairsql']:.2f}x (target 1x)")


def trino_scan(con: Any, table: str) -> None:
    """Reads every value of every column, which a count would not."""
    names = [column.name for column in con.cursor().execute(f"SELECT * FROM {table} LIMIT 0").description]
    sums = ", ".join(f'checksum("{name}")' for name in names if name != "id")
    con.cursor().execute(f"SELECT {sums} FROM {table}").fetchall()


def trino_fetch(con: Any, table: str) -> None:
    """The client's unconverted rows into Arrow with text as categories, which is faster than read_sql."""
    from benchmarks.contenders import pandas_stack_on

    cursor = con.cursor(legacy_primitive_types=True)
    names = [column.name for column in cursor.execute(f"SELECT * FROM {table} LIMIT 0").description]
    names.remove("id")
    cursor.execute(f"SELECT {', '.join(names)} FROM {table}")
    parts = []
    while rows := cursor.fetchmany(20_000):
        parts.append(pa.table([pa.array(column) for column in zip(*rows, strict=True)], names))
    rates = pandas_stack_on(pa.concat_tables(parts, promote_options="default").to_pandas(strings_to_categorical=True))
    assert abs(rates["Male"] - rates["Female"]) < 0.05


def on_trino(path: Path, rows: int, repeats: int) -> None:
    contenders = {"scan": trino_scan, "fairsql": fairsql_fit, "pandas stack": trino_fetch}
    with trino_server(6, quick_start=False) as server, server.connect() as con:
        # The memory connector reads no files, so a sample is sent, and repeated on the server.
        trino, sample = warehouses.Trino(con), min(rows, _TRINO_SAMPLE_ROWS)
        trino.load("small", pq.read_table(path).slice(0, sample))
        copies = rows // sample
        trino.execute(f"CREATE TABLE large AS SELECT small.* FROM UNNEST(sequence(1, {copies})) AS t(copy), small")
        for fit in contenders.values():
            fit(con, "small")  # so that none pays for a cold JVM
        trino_scan(con, "large")
        runs = [[_seconds(fit, con, "large") for fit in contenders.values()] for _ in range(repeats)]
        print(f"Trino {trino.query('SELECT version() AS v')[0]['v']}, memory connector, {copies} copies of a sample")
    medians = dict(zip(contenders, map(statistics.median, zip(*runs, strict=True)), strict=True))
    for contender, seconds in medians.items():
        print(f"  {contender:<13}{copies * sample:>12,} rows {seconds:7.1f} s")
    print(f"  time against its own scan: {medians['fairsql'] / medians['scan']:.1f}x (target at most 15x)")
    print(f"  speed against the pandas stack: {medians['pandas stack'] / medians['fairsql']:.2f}x (target 3x)")


def clickhouse_fetch(con: Any, table: str) -> None:
    """Arrow with text as dictionaries, the fastest way to get a data frame with categories."""
    from benchmarks.contenders import pandas_stack_on

    sql = f"SELECT * EXCEPT (id, race) FROM {table} SETTINGS output_format_arrow_low_cardinality_as_dictionary = 1"
    rows = pa.ipc.open_stream(con.query(sql, "ArrowStream").bytes()).read_all()
    rates = pandas_stack_on(rows.to_pandas())
    assert abs(rates["Male"] - rates["Female"]) < 0.05


def on_clickhouse(path: Path, rows: int, repeats: int) -> None:
    import chdb

    contenders = {"fairsql": fairsql_fit, "pandas stack": clickhouse_fetch}
    columns = ", ".join(
        f"{field.name} {'LowCardinality(Nullable(String))' if pa.types.is_string(field.type) else 'Int32'}"
        for field in pq.read_schema(path)
    )
    with closing(chdb.connect(str(path.parent / "clickhouse"))) as con:
        for table, size in {"small": _WARM_UP_ROWS, "large": rows}.items():
            con.query(f"CREATE TABLE {table} ({columns}) ENGINE = MergeTree ORDER BY id")
            con.query(f"INSERT INTO {table} SELECT * FROM file('{path}') LIMIT {size}")
            con.query(f"OPTIMIZE TABLE {table} FINAL")  # or merges would go on during the timing
        for fit in contenders.values():
            fit(con, "small")  # so that neither pays for its imports
        runs = [[_seconds(fit, con, "large") for fit in contenders.values()] for _ in range(repeats)]
    medians = dict(zip(contenders, map(statistics.median, zip(*runs, strict=True)), strict=True))
    print(f"ClickHouse {chdb.engine_version} in chDB, MergeTree with LowCardinality text")
    for contender, seconds in medians.items():
        print(f"  {contender:<13}{rows:>12,} rows {seconds:7.1f} s")
    print(f"  speed against the pandas stack: {medians['pandas stack'] / medians['fairsql']:.2f}x (target 5x)")


def main() -> None:
    engines = {"postgres": on_postgres, "spark": on_spark, "trino": on_trino, "clickhouse": on_clickhouse}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("engine", nargs="?", choices=engines, help="by default all")
    parser.add_argument("--rows", type=int, help="by default 2 million on PostgreSQL, 5 on Trino, and otherwise 10")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    for engine in [arguments.engine] if arguments.engine else engines:
        rows = arguments.rows or DEFAULT_ROWS[engine]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "rows.parquet")
            adult_shaped(path, rows)
            engines[engine](path, rows, arguments.repeats)


if __name__ == "__main__":
    main()
