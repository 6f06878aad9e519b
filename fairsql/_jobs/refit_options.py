"""Record the options of a fit in its model, and give them back for a refit."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from fairsql._cutoffs.constraints import CONSTRAINTS
from fairsql._jobs.methods import METHODS, FitOptions, methods_using
from fairsql._model.bins import Categories, Ranges
from fairsql._model.fitted import Fitted
from fairsql._model.notes import Note, warning
from fairsql._model.options import Options, names_in
from fairsql._model.rule import BASE_POINTS, Rule
from fairsql._model.stored_options import from_stored, to_stored
from fairsql._tables.card_table import CardRow, CardTable, read_card


def with_options(fitted: Fitted, options: Options) -> Fitted:
    """Return the model with every option that its caller gave, and the roles that were inferred."""
    roles = _roles(fitted)
    given = {role: roles[role] for role in fitted.inferred if role in roles} | options.given
    if isinstance(options, FitOptions):
        if options.scorecard is None:
            given = {"method": options.method} | given
        else:
            # Beside a card the default constraint is another, so it is always named.
            given |= {"scorecard": options.scorecard.to_arrow(), "constraint": options.constraint}
    return _storing(fitted, given)


def without_feature(fitted: Fitted, feature: str) -> Fitted:
    """Return a model that was fitted without one feature, with stored options that leave it out too."""
    options, _ = options_of(fitted)

    def is_other(name: str) -> bool:
        return name.lower() != feature.lower()

    for option, value in options.items():
        if option in ("bins", "special", "monotone") and isinstance(value, Mapping):
            makes_groups = option == "bins" and feature in fitted.rule.groups.names
            options[option] = {name: entry for name, entry in value.items() if is_other(name) or makes_groups}
    if "scorecard" not in options:
        options["exclude"] = [*names_in("exclude", options.get("exclude")), feature]
        return _storing(fitted, options)
    options["scorecard"] = _card_without_feature(read_card(options["scorecard"]), fitted.rule).to_arrow()
    if "categorical" in options:
        options["categorical"] = list(filter(is_other, names_in("categorical", options["categorical"])))
    return _storing(fitted, options)


def _card_without_feature(card: CardTable, rule: Rule) -> CardTable:
    """Return the card's rows for the rule's features, and the rule's constant, which includes the other's mean."""
    kept = {bins.column.name.strip().lower() for bins in rule.features}
    rows = [row for row in card.rows if row.feature.strip().lower() in kept]
    return dataclasses.replace(card, rows=(CardRow(0, BASE_POINTS, "", rule.base_points), *rows))


def options_of(fitted: Fitted) -> tuple[dict[str, Any], list[Note]]:
    """Return the options that made the model, and for an older model a warning about those that it did not record."""
    if fitted.options is not None:
        return {name: from_stored(stored) for name, stored in fitted.options}, []
    options = _roles(fitted) | _settings(fitted) | _columns(fitted)
    defaults = {member.name: member.default for member in dataclasses.fields(FitOptions)} | {"method": None}
    options = {name: value for name, value in options.items() if value not in (None, [], {}, defaults.get(name))}
    text = (
        "This model was saved by an earlier release, which did not record all of its options, so a refit may differ. "
        f"It lacks {'; '.join(_unrecorded(fitted, options))}."
    )
    return options, [warning("options", text)]


def _storing(fitted: Fitted, options: Mapping[str, Any]) -> Fitted:
    return replace(fitted, options=tuple((name, to_stored(value)) for name, value in options.items()))


def _roles(fitted: Fitted) -> dict[str, Any]:
    groups = fitted.rule.groups
    roles: dict[str, Any] = {"sensitive": list(groups.names)}
    if target := fitted.target:
        roles["target"] = target.column.name
        roles["favorable"] = target.column.native(target.favorable)
    if fitted.privileged is not None:
        values = list(groups.native(fitted.privileged))
        # A bare None would mean that the option is not given.
        roles["privileged"] = values if len(values) > 1 or values[0] is None else values[0]
    return roles


def _settings(fitted: Fitted) -> dict[str, Any]:
    """The options that an older model's settings tell."""
    settings = fitted.settings
    rule = fitted.rule
    constraint = CONSTRAINTS[settings.constraint]
    options: dict[str, Any] = {
        "weight": settings.weight,
        "constraint": settings.constraint,
        "tolerance": None if settings.tolerance == constraint.tolerance else settings.tolerance,
        "min_group_size": settings.min_group_size,
        "min_impact_ratio": settings.min_impact_ratio,
        "cost_ratio": settings.cost_ratio,
        "tie_break": rule.tie_break and rule.tie_break.name,
    }
    allows_a_gap = settings.tolerance is not None or settings.min_impact_ratio is not None
    if settings.cost_ratio is not None and not allows_a_gap:
        options["rate"] = "best"
    elif not settings.recalibrated and settings.places:
        options["places"] = settings.places
    elif not settings.recalibrated and not _is_base_rate(fitted):
        options["rate"] = float(fitted.rate)
    if rule.score:
        return options | {"score": rule.score.name, "higher_is_better": not rule.lower_is_better}
    options["method"] = settings.method
    options["smoothing"] = settings.smoothing
    options["monotone"] = dict(settings.monotone)
    options["blind"] = rule.blind and not constraint.ignores_groups
    return {name: value for name, value in options.items() if settings.method in methods_using(name)}


def _is_base_rate(fitted: Fitted) -> bool:
    """Whether the model aims at the favorable share of its labels, as it does by default."""
    favorable = sum(group.favorable or 0 for group in fitted.groups)
    labelled = sum(group.labelled or 0 for group in fitted.groups)
    return bool(labelled) and math.isclose(fitted.rate, favorable / labelled)


def _columns(fitted: Fitted) -> dict[str, Any]:
    """The options that an older model's features and groups tell."""
    features = fitted.rule.features
    ranges = [bins for bins in features if isinstance(bins, Ranges) and bins.special]
    categorical = [bins.column for bins in features if isinstance(bins, Categories)]
    banded = [column for column in fitted.rule.groups.columns if column.bands]
    return {
        "features": [bins.column.name for bins in features],
        "categorical": [column.name for column in categorical if column.family in ("number", "time")],
        "special": {bins.column.name: [bins.column.native(code) for code in bins.special] for bins in ranges},
        "bins": {column.name: [replace(column, bands=()).native(cut) for cut in column.bands] for column in banded},
    }


def _unrecorded(fitted: Fitted, options: Mapping[str, Any]) -> list[str]:
    settings = fitted.settings
    method = METHODS.get(settings.method)
    lacking = []
    if method:
        lacking += ["any bins= for features", "min_bin_share="]
        lacking += [f"{option}=" for option in ("delta", "t") if option in method.options]
    if fitted.spans is None:  # format version 1
        lacking.append("min_group_size=")
    if settings.recalibrated:
        lacking.append("the rate= or places= from before it was recalibrated")
    elif (not method or "rate" in method.options) and "places" not in options:
        lacking.append("whether its rate was given or found")
    return lacking or ["how its options were first spelled"]
