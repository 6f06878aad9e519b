"""Format version 3, and the upgrade to it.

Each class lists the fields that it adds to version 2. A new field needs a default under which a model of an earlier
version decides as it always did, and a field of the same name in the record that holds it in memory.
"""

from typing import Any

from fairsql._model.format import v2
from fairsql._model.format.v1 import Part, Value

Aliases = list[tuple[float, float]]


class Categories(v2.Categories, tag="categories"):
    aliases: Aliases = []


class Ranges(v2.Ranges, tag="ranges"):
    aliases: Aliases = []
    names: list[str] = []


class OwnUnit(Part):
    base: int
    unseen: list[int]


class Rule(v2.Rule):
    features: list[Categories | Ranges]  # type: ignore[assignment]
    score_aliases: Aliases = []
    knockouts: list[v2.Column] = []
    own_unit: OwnUnit | None = None


class Settings(v2.Settings):
    unknown: list[str | float] | None = None
    cutoff: float | None = None
    scale: tuple[float, float, float] | None = None


class Span(v2.Span):
    slack: float = 0.0


class NoEvidence(Part):
    column: str
    ranges: list[tuple[float, float]] = []
    values: list[Value] = []
    other: bool = False
    rows_out_of_range: float = 0.0


class InferredAttribute(Part):
    name: str
    columns: list[v2.Column]


class InferredGroupFit(Part):
    name: str | None
    rows: float
    rate: float | None
    weighted_rate: float | None


class InferredFit(Part):
    attribute: InferredAttribute
    compared: list[str]
    bin_rows: list[list[list[float]]]
    groups: list[InferredGroupFit] = []
    fitted_gap: float | None = None


class CardFigures(Part):
    cutoff: float
    rate: float
    impact_ratio: float | None
    accuracy: float | None
    auc: float | None


class Balancing(Part):
    start: list[list[int]]
    before: CardFigures
    after: CardFigures


class Model(v2.Model):
    rule: Rule
    settings: Settings
    spans: list[Span] | None = None  # type: ignore[assignment]
    knocked_out: list[float] = []
    no_evidence: list[NoEvidence] = []
    options: list[tuple[str, Any]] | None = None
    estimates: list[InferredFit] = []
    unbinned: list[list[tuple[float, float]]] = []
    bin_reasons: list[list[str | None]] = []
    balancing: Balancing | None = None


def upgrade(model: dict[str, Any]) -> dict[str, Any]:
    """Return a version 2 model as version 3. Every added field has a default, so nothing changes."""
    return model
