"""The columns that scoring adds, and the options that choose them."""

import math
from dataclasses import dataclass

from fairsql._model import options as declare
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.fitted import Fitted
from fairsql._model.options import Names, names_in, require_choice
from fairsql._model.roles import Target
from fairsql._scorecards.scaled import Scale, check_scale
from fairsql._scoring.statuses import DOUBTS
from fairsql._scoring.wording import Labels, Wording, check_labels, wording_by_feature
from fairsql._sql.syntax import RESERVED_PREFIX
from fairsql._sql.tables import Table

MAX_REASONS = 10
# Engines raise an error when exp() overflows, and at this many log-odds a probability is within 1e-15 of 0 or 1.
MAX_LOG_ODDS = 35


def _check_prefix(name: str, prefix: object) -> None:
    if not isinstance(prefix, str) or prefix.lower().startswith(RESERVED_PREFIX):
        raise FairSQLError(f"prefix= must be text that does not start with {RESERVED_PREFIX!r}.")


def _check_undecided(name: str, statuses: Names | None) -> None:
    for status in names_in(name, statuses):
        require_choice(name, status, DOUBTS)


@dataclass(frozen=True)
class OutputOptions(declare.Options):
    """The options that choose the columns of a scored table."""

    keep: Names | None = declare.columns("The table's columns to carry into the output; by default all.")
    prefix: str = declare.option(
        "fair_", "TEXT", "The start of the added columns' names; by default fair_.", _check_prefix
    )
    reasons: int = declare.whole(
        0, 0, MAX_REASONS, "Add this many columns that name the features that count most against a row."
    )
    reason_labels: Labels | None = declare.option(
        None,
        "FEATURE[:BIN]=TEXT",
        "Your own wording for a feature in those columns, as in reason_labels={'arrears': 'Late payments'}. It may "
        "also be given for single bins, by their names in the scorecard.",
        check_labels,
        form="values",
    )
    probability: bool = declare.switch("Add a column with the probability of the favorable label.")
    scale: Scale | None = declare.option(
        None,
        "SCORE,ODDS,POINTS",
        "Add a scaled score: scale=(600, 50, 20) gives 600 at odds of 50 to 1, and 20 more for each doubling of the "
        "odds.",
        check_scale,
        form="pairs",
    )
    undecided: Names | None = declare.option(
        None,
        "STATUSES",
        f"Give no decision to rows with these statuses: {', '.join(DOUBTS)}.",
        _check_undecided,
        form="names",
    )
    model_id: bool = declare.switch("Add a column with the model's id.")
    points: bool = declare.switch("Add columns with the total points, and with the points of each feature.")

    @property
    def withheld(self) -> tuple[str, ...]:
        """The statuses that get no decision."""
        return names_in("undecided", self.undecided)

    def added(self, fitted: Fitted) -> list[str]:
        """The names of the added columns, in order and without the prefix."""
        wanted = {"probability": self.probability, "score": self.scale is not None, "model": self.model_id}
        reasons = [f"reason_{n + 1}" for n in range(self.reasons)]
        names = ["margin", "decision", "prediction", "status", *reasons, *(name for name in wanted if wanted[name])]
        if self.points:
            names += ["points", *(f"points_{bins.column.name}" for bins in fitted.rule.features)]
        return names

    def require_facts(self, fitted: Fitted) -> None:
        """Fail if an option needs something that this model does not record."""
        from_odds = {"probability=True": self.probability, "scale=": self.scale is not None}
        for option, wanted in (from_odds | {"points=True": self.points}).items():
            if wanted and fitted.rule.score:
                raise FairSQLError(
                    f"{option} is worked out from a scorecard's points, and this model has none: it sets cutoffs on "
                    f"{fitted.rule.score.name!r}. Keep that column instead."
                )
        for option, wanted in from_odds.items():
            if wanted and not fitted.target:
                raise FairSQLError(f"{option} needs labels, and this card was fitted without. Fit it with target=.")
            if wanted and not fitted.odds:
                raise _too_old(option, "how its points relate to the label")
        if self.scale is not None and fitted.settings.scale:
            raise FairSQLError("This model's points are on a scale already. Drop scale=, and pass points=True.")
        for status in self.withheld:
            if fitted.spans is None and status != "unseen_value":
                raise _too_old(f"undecided={status!r}", "what its training rows were like")
        if self.reason_labels and not self.reasons:
            raise FairSQLError("reason_labels= words the reason columns, so ask for some, as in reasons=3.")

    def wording(self, fitted: Fitted) -> list[Wording]:
        """Return what each feature is called as a reason."""
        return wording_by_feature(fitted, self.reason_labels)

    def knockout_wording(self, fitted: Fitted) -> dict[Column, str]:
        """Return what each knock-out is called as a reason: its label in `reason_labels`, or else its name."""
        if not fitted.rule.knockouts:
            return {}
        given = self.reason_labels or {}
        labels = {name.lower(): label for name, label in given.items()} | dict(given)
        knockouts = {column.name.lower() for column in fitted.rule.knockouts}
        of_features = [label for name, label in given.items() if name.lower() not in knockouts]
        of_features += [text for wording in self.wording(fitted) for text in wording.by_bin if text]
        wording = {}
        for column in fitted.rule.knockouts:
            label = labels.get(column.name) or labels.get(column.name.lower()) or column.name
            if not isinstance(label, str) or label in of_features:
                raise FairSQLError(
                    f"reason_labels= must give the knock-out {column.name!r} one text, which no feature shares."
                )
            wording[column] = label
        return wording

    def require_no_clash(self, fitted: Fitted, carried: list[str]) -> None:
        """Fail if a column that is carried over has the name of one that scoring adds."""
        taken = {(self.prefix + name).lower() for name in self.added(fitted)}
        if clashes := [name for name in carried if name.lower() in taken]:
            raise FairSQLError(
                f"The table already has {listing(clashes)}, which scoring would add again. "
                "Pass another prefix=, or leave it out of keep=."
            )

    def carried(self, fitted: Fitted, source: Table) -> list[str]:
        """Return the names of the source's columns that the scored table keeps."""
        if self.keep is None:
            names = [column.name for column in source.columns]
        else:
            names = list(dict.fromkeys(source.column(name, "keep=").name for name in names_in("keep", self.keep)))
        self.require_no_clash(fitted, names)
        return names


def spelled_label(target: Target, favorable: bool) -> str | float | int | bool:
    """Return a label as a prediction shows it. Text keeps its blanks, so that it joins with the table's own label."""
    value = target.favorable if favorable else target.unfavorable
    native = value if isinstance(value, str) else target.column.native(value)
    return native if isinstance(native, float | int) else str(native)


def _too_old(option: str, facts: str) -> FairSQLError:
    return FairSQLError(
        f"{option} needs to know {facts}, which a model of format version 1 does not record. Refit the model."
    )


def probability_from_log_odds(log_odds: float) -> float:
    return 1 / (1 + math.exp(-min(max(log_odds, -MAX_LOG_ODDS), MAX_LOG_ODDS)))
