"""Format version 3, and the upgrade to it.

Each class lists the fields that it adds to version 2. A new field needs a default under which a model of an earlier
version decides as it always did, and a field of the same name in the record that holds it in memory.
"""

from typing import Any

from fairsql._model.format import v2


class Categories(v2.Categories, tag="categories"):
    pass


class Ranges(v2.Ranges, tag="ranges"):
    pass


class Rule(v2.Rule):
    features: list[Categories | Ranges]  # type: ignore[assignment]


class Settings(v2.Settings):
    pass


class Model(v2.Model):
    rule: Rule
    settings: Settings


def upgrade(model: dict[str, Any]) -> dict[str, Any]:
    """Return a version 2 model as version 3. Every added field has a default, so nothing changes."""
    return model
