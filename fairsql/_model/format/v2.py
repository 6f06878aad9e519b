"""Format version 2, and the upgrade to it."""

from typing import Any, Literal

from fairsql._model.format import v1
from fairsql._model.format.v1 import Card, Part, Value

# Version 1 kept sentences alone. These phrases of its own tell the ones that are not about the cutoffs.
_KINDS = {
    "which suggests leakage": "leakage",
    "as the favorable outcome": "direction",
    "look alike but count as different": "lookalikes",
    "The regression ": "regression",
}


class Note(Part):
    kind: str
    text: str
    warning: bool = False


class Column(v1.Column):
    bands: list[float] = []


class Categories(v1.Categories, tag="categories"):
    merged: list[int] = []


class Ranges(v1.Ranges, tag="ranges"):
    special: list[float] = []
    cuts_start_bins: bool = False


class Groups(Part):
    columns: list[Column]
    members: list[list[Value]]


class Rule(Part):
    features: list[Categories | Ranges]
    groups: Groups
    cards: list[Card]
    blind: bool = False
    score: v1.Column | None = None
    tie_break: v1.Column | None = None
    lower_is_better: bool = False


class Settings(Part):
    method: str
    rate: tuple[int, int]
    smoothing: Literal["pooled", "laplace"] = "pooled"
    constraint: str = "demographic_parity"
    tolerance: float | None = None
    weight: str | None = None
    recalibrated: bool = False
    min_group_size: float | None = None
    min_impact_ratio: float | None = None
    cost_ratio: float | None = None
    places: int | None = None
    monotone: list[tuple[str, Literal["up", "down"]]] = []


class GroupFit(v1.GroupFit):
    labelled: float | None = None


class Habit(Part):
    column: str
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    markers: list[str] = []


class Span(Part):
    column: str
    low: float
    high: float


class Odds(Part):
    slope: float
    intercept: float


class Baseline(Part):
    cuts: list[float]
    rows: list[float]
    accuracy: float | None = None
    auc: float | None = None


class Model(Part):
    rule: Rule
    settings: Settings
    target: v1.Target | None
    privileged: int | None
    groups: list[GroupFit]
    bin_rows: list[list[list[float]]]
    source: str
    rows: int
    unlabelled: int = 0
    inferred: list[str] = []
    left_out: list[tuple[str, str]] = []
    notes: list[Note] = []
    unscored: float = 0.0
    labelled_only: bool = False
    trained_groups: list[GroupFit] = []
    habits: list[Habit] = []
    spans: list[Span] | None = None
    bin_labels: list[list[tuple[float, float]]] = []
    odds: list[Odds] = []
    baseline: Baseline | None = None


def upgrade(model: dict[str, Any]) -> dict[str, Any]:
    """Turn a model of version 1, with every default filled in, into one of version 2."""
    model["rule"]["tie_break"] = model["rule"].pop("tie_key")
    for group in model["groups"]:
        group["labelled"] = None if group["favorable"] is None else group["rows"]
    notes = [_note(text, False) for text in model["notes"]] + [_note(text, True) for text in model.pop("warnings")]
    return model | {"notes": notes, "labelled_only": model["unlabelled"] > 0}


def _note(text: str, warning: bool) -> dict[str, Any]:
    kind = next((kind for phrase, kind in _KINDS.items() if phrase in text), "cutoffs")
    return {"kind": kind, "text": text, "warning": warning}
