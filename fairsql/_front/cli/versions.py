"""The commands of the registry."""

from typing import Annotated

import typer

from fairsql._front.cli.arguments import Json, ModelName, RequiredDb, load_model
from fairsql._front.cli.databases import connected
from fairsql._front.cli.terminal import print_result
from fairsql._front.registry import Registry

Name = Annotated[str, typer.Argument(metavar="NAME", help="The name under which the model's versions are kept.")]


def register(model: ModelName, name: Name, db: RequiredDb, json: Json = False) -> None:
    """Add a model to the registry as the latest version of NAME. To roll back, register an older version again."""
    with connected(db, write=True) as con:
        loaded = load_model(con, model, db)
        version = Registry(con).add(name, loaded)
    as_json = {"name": name, "version": version, "id": loaded.id}
    print_result(as_json if json else f"Registered model {loaded.id} as {name}@{version}.", json)


def models(db: RequiredDb, json: Json = False) -> None:
    """List every version in a database's registry."""
    with connected(db) as con:
        versions = Registry(con).list()
    print_result(versions if json or versions.num_rows else "No model is registered.", json)


def views(name: Name, db: RequiredDb, json: Json = False) -> None:
    """List the views made from any version of a registered model."""
    with connected(db) as con:
        listed = Registry(con).views(name)
    print_result(listed if json or listed.num_rows else f"No view was made from {name}.", json)
