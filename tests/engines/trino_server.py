"""A throwaway Trino server, which only this machine can reach."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support.paths import ROOT


@dataclass(frozen=True)
class Server:
    port: int
    process: subprocess.Popen

    def connect(self, schema="default", catalog="memory", **options):
        import trino

        return trino.dbapi.connect("127.0.0.1", self.port, "tester", catalog=catalog, schema=schema, **options)


@contextmanager
def trino_server(gigabytes=2, *, quick_start=True, connectors=("memory",)):
    """Each connector is a catalog of its own name.

    `quick_start` leaves out Java's optimising compiler, which pays only on large tables.
    """
    prefix = Path(os.environ.get("FAIRSQL_TRINO", ROOT / ".venv-trino"))
    home = prefix / "opt" / "trino-server"
    assert home.is_dir(), "Run `make .venv-trino/.ready`, or set FAIRSQL_TRINO to a conda prefix with trino-server."
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="fairsql-") as name:
        folder = Path(name)
        (folder / "plugin").mkdir()
        (folder / "etc" / "catalog").mkdir(parents=True)
        for connector in connectors:
            (folder / "plugin" / connector).symlink_to(home / "plugin" / connector)
            properties = {"connector.name": connector} | _catalog_settings(connector, folder, gigabytes)
            _write_properties(folder / "etc" / "catalog" / f"{connector}.properties", properties)
        settings = {
            "node.environment": "test",
            "node.bind-ip": "127.0.0.1",
            "node.internal-address": "127.0.0.1",
            "http-server.http.port": port,
            "http-server.log.enabled": "false",
            "discovery.uri": f"http://127.0.0.1:{port}",
            "web-ui.enabled": "false",
            "query.max-history": 10,
            "query.min-expire-age": "20s",
        }
        _write_properties(folder / "config.properties", settings)
        command = [prefix / "lib" / "jvm" / "bin" / "java", f"-Xmx{gigabytes}g", "-XX:+UseG1GC"]
        command += ["-XX:TieredStopAtLevel=1"] if quick_start else []
        command += ["-XX:ReservedCodeCacheSize=256m", "-XX:+DisableAttachMechanism", "-Dfile.encoding=UTF-8"]
        command += ["-Dconfig=config.properties", "-cp", f"{home}/lib/*", "io.trino.server.TrinoServer"]
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
        ):
            try:
                server = Server(port, process)
                _wait_for(server, folder / "log")
                yield server
            finally:
                process.kill()


def _catalog_settings(connector, folder, gigabytes):
    metastore = {"hive.metastore.catalog.dir": (folder / connector).as_uri()}
    return {
        "memory": {"memory.max-data-per-node": f"{gigabytes * 512}MB"},
        # Legacy security, the default, lets users create tables but neither rename nor drop them.
        "hive": metastore | {"hive.metastore": "file", "hive.security": "legacy"},
        "iceberg": metastore | {"iceberg.catalog.type": "testing_file_metastore"},
    }[connector]


def _write_properties(path, settings):
    path.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))


def _wait_for(server, log):
    from trino.exceptions import Error

    deadline = time.monotonic() + 180
    while server.process.poll() is None and time.monotonic() < deadline:
        if "SERVER STARTED" in log.read_text():
            with suppress(Error), server.connect() as con:
                con.cursor().execute("CREATE TABLE IF NOT EXISTS started AS SELECT 1 AS x").fetchall()
                # A catalog takes writes up to five seconds before any node is listed to scan it.
                con.cursor().execute("SELECT x FROM started").fetchall()
                con.cursor().execute("DROP TABLE started").fetchall()
                return
        time.sleep(0.5)
    raise AssertionError(f"Trino did not start:\n{log.read_text()[-3000:]}")
