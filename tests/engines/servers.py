"""A throwaway PostgreSQL server, a PgBouncer and a local Spark session, which only this machine can reach."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


def _postgres_programs():
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = installed[-1] if installed else shutil.which("initdb")
    assert initdb, "Install PostgreSQL, or put its initdb and pg_ctl on the PATH."
    return Path(initdb).resolve().parent


@contextmanager
def postgres_server(**settings):
    """Yields a URL template with `{user}` and `{database}`. The superuser is `postgres`."""
    programs = _postgres_programs()
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="fairsql-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            done = subprocess.run(command, user=user, cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr

        run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        settings = {"listen_addresses": "", "unix_socket_directories": folder, "port": 5432, "fsync": "off"} | settings
        with Path(folder, "data", "postgresql.conf").open("a") as config:
            config.writelines(f"{name} = '{value}'\n" for name, value in settings.items())
        run("pg_ctl", "start", "--wait", f"--log={folder}/log")
        try:
            yield f"postgresql://{{user}}@/{{database}}?host={folder}&port=5432"
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")


@contextmanager
def pgbouncer(url):
    """Yields the URL of a pooler in front of that database, which gives each transaction the next of its sessions."""
    from psycopg.conninfo import conninfo_to_dict

    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    assert program, "Install PgBouncer."
    server = conninfo_to_dict(url)
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="fairsql-") as folder:
        if user:
            shutil.chown(folder, user)
        settings = [
            "[databases]",
            "pooled = " + " ".join(f"{key}={value}" for key, value in server.items()),
            "[pgbouncer]",
            f"unix_socket_dir = {folder}",
            "listen_port = 6432",
            "auth_type = any",
            "pool_mode = transaction",
            "server_round_robin = 1",
        ]
        Path(folder, "pgbouncer.ini").write_text("\n".join(settings) + "\n")
        with subprocess.Popen([program, "--quiet", "pgbouncer.ini"], user=user, cwd=folder) as process:
            try:
                while not Path(folder, ".s.PGSQL.6432").exists():
                    assert process.poll() is None, "PgBouncer did not start."
                    time.sleep(0.02)
                yield f"postgresql://{server['user']}@/pooled?host={folder}&port=6432"
            finally:
                process.kill()


def spark_session(folder, master="local[2]", **settings):
    """The running session, or a new one that keeps its tables in the folder."""
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    from pyspark.sql import SparkSession

    if running := SparkSession.getActiveSession():
        return running
    defaults = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        # On small tables, Java's optimising compiler takes more time than it saves.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m",
        "spark.driver.memory": "2g",
        "spark.log.level": "OFF",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(Path(folder, "warehouse")),
    }
    return SparkSession.builder.master(master).config(map=defaults | _connect_settings() | settings).getOrCreate()


def _connect_settings():
    """Settings that make a session serve Spark Connect too, on a free port of this machine."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    return {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
    }


def connect_client(session):
    """A Spark Connect client of that session's cluster."""
    from pyspark.sql.connect.session import SparkSession

    return SparkSession.builder.remote(f"sc://127.0.0.1:{session.conf.get('spark.connect.grpc.binding.port')}").create()
