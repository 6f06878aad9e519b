"""The table of methods. Each is a way to fit points and a rule for its cutoffs."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

from fairsql._cutoffs import quantile
from fairsql._cutoffs.constraints import CONSTRAINTS
from fairsql._cutoffs.options import GoalOptions, is_named
from fairsql._cutoffs.priors import prior_cutoffs
from fairsql._cutoffs.problem import CutoffProblem, CutoffResult
from fairsql._cutoffs.two_groups import Cv2nbOptions, RocOptions, cv2nb_cutoffs, roc_cutoffs
from fairsql._features.candidates import FeatureOptions
from fairsql._model import options as declare
from fairsql._model.columns import Column
from fairsql._model.errors import FairSQLError, listing
from fairsql._model.fitted import Settings
from fairsql._roles.probabilities import InferredArgument, inferred_option
from fairsql._scorecards import logistic, naive_bayes
from fairsql._scorecards.monotone import requested_directions
from fairsql._scorecards.scaled import Scale, check_scale
from fairsql._scorecards.scorecard import FitPoints, ScorecardOptions
from fairsql._tables.card_table import read_card
from fairsql._tables.source import Source


@dataclass(frozen=True)
class Method:
    """One value of `method=`: how it fits points, and how it sets cutoffs."""

    fit_points: FitPoints
    set_cutoffs: Callable[[CutoffProblem, Any], CutoffResult]
    options: tuple[str, ...]  # which of the method-specific options it takes
    two_groups: bool = False  # it works for exactly two groups
    aims_at_parity: bool = True  # its cutoffs aim at equal selection rates
    fit_blind_points: FitPoints | None = None  # fits one card for all groups, if the method can be blind
    searches: bool = False  # fitting its points takes many passes


_GOAL_OPTIONS = (*GoalOptions.declared(), "tie_break", "blind", "scale", "scorecard")

METHODS = {
    "affnb": Method(
        naive_bayes.per_group, quantile.quantile_cutoffs, _GOAL_OPTIONS, fit_blind_points=naive_bayes.shared
    ),
    "cv2nb": Method(naive_bayes.per_group, cv2nb_cutoffs, ("min_group_size", "delta"), two_groups=True),
    "hffnb": Method(naive_bayes.per_group, prior_cutoffs, ("min_group_size",), aims_at_parity=False),
    "roc": Method(naive_bayes.per_group, roc_cutoffs, ("min_group_size", "t"), two_groups=True),
    "nb": Method(naive_bayes.with_group_as_feature, prior_cutoffs, ("min_group_size",), aims_at_parity=False),
    "nbns": Method(naive_bayes.shared, prior_cutoffs, (), aims_at_parity=False),
    "afflr": Method(
        logistic.fit_points,
        quantile.quantile_cutoffs,
        _GOAL_OPTIONS,
        fit_blind_points=logistic.fit_points,
        searches=True,
    ),
}
GIVEN = "given"  # in place of a method, for a model whose points were given
_ONLY_FOR_LEARNING = ("method", "smoothing", "features", "exclude", "min_bin_share", "scale")
PAPER_METHODS = ("affnb", "cv2nb", "hffnb", "roc", "nb", "nbns")


@dataclass(frozen=True)
class FitOptions(Cv2nbOptions, RocOptions, GoalOptions, ScorecardOptions, FeatureOptions):
    """Every step's options together. A step sees only its own."""

    method: str = declare.choice(
        "affnb",
        list(METHODS),
        "How the points are learned and the cutoffs set. affnb is naive Bayes and afflr is logistic regression, both "
        "with cutoffs that meet the constraint; the others are for comparison.",
    )
    blind: bool = declare.switch(
        "Fit one scorecard and one cutoff for everybody, so that a decision never reads the group. The points are "
        "adjusted to meet the constraint."
    )
    inferred: InferredArgument | None = inferred_option()
    scale: Scale | None = declare.option(
        None,
        "SCORE,ODDS,POINTS",
        "Give each bin whole points on a scale: scale=(600, 50, 20) is a total of 600 at odds of 50 to 1, and 20 more "
        "for each doubling of the odds. It is for a model with one scorecard.",
        check_scale,
        form="pairs",
    )

    def __post_init__(self) -> None:
        declare.require_choice("method", self.method, list(METHODS))
        if self.scorecard is not None:
            self._take_scorecard()
        for option in self.given:
            if self.method not in (users := methods_using(option)):
                raise FairSQLError(f"method={self.method!r} does not use {option}=. Drop it, or use {listing(users)}.")
        super().__post_init__()
        if self.scale is not None:
            self._require_one_card("scale")
        if self.inferred:
            self._require_suited_to_inferred()

    def _require_suited_to_inferred(self) -> None:
        constraint = CONSTRAINTS[self.constraint]
        if not (self.blind or constraint.ignores_groups or self.method == "nbns"):
            raise FairSQLError(
                "No decision may depend on a person's probabilities, so inferred= needs a model that does not read the "
                "group. Pass blind=True, or constraint='none'."
            )
        if constraint.needs_labels:
            raise FairSQLError(
                f"inferred= estimates selection rates only, not those of constraint={self.constraint!r}."
            )
        if self.privileged is not None:
            raise FairSQLError("privileged= is one of two recorded groups, so it does not go with inferred=.")

    def _take_scorecard(self) -> None:
        """Refuse the options for learning points, and read the card once for all folds and candidates."""
        for option in (*_ONLY_FOR_LEARNING, *(() if self.blind else ("monotone",))):
            if option in self.given:
                raise FairSQLError(f"scorecard= gives the bins and their points, so it does not go with {option}=.")
        if not (is_named(self.constraint) or self.blind):
            for option in CONSTRAINTS["none"].refuses:
                if option in self.given:
                    raise FairSQLError(
                        f"A given scorecard has no constraint unless you ask, so {option}= would do nothing. Pass "
                        "blind=True to repair its points, or constraint='demographic_parity' for a cutoff per group."
                    )
            object.__setattr__(self, "constraint", "none")
        object.__setattr__(self, "scorecard", read_card(self.scorecard))

    @property
    def unconstrained(self) -> "FitOptions":
        """The options of the one card and cutoff that a blind model starts from."""
        changes: dict[str, Any] = dict.fromkeys(["tolerance", "min_impact_ratio", "min_group_size"])
        if self.scorecard is not None:
            changes["monotone"] = None
        if self.cutoff is not None:
            changes |= dict.fromkeys(["rate", "places", "tie_break"])
        if self.cutoff is not None or self.rate != "best":
            changes["cost_ratio"] = None
        return replace(self, blind=False, constraint="none", **changes)

    @property
    def method_name(self) -> str:
        """What a model calls its method."""
        return self.method if self.scorecard is None else GIVEN

    @property
    def reads_labels(self) -> bool:
        """Whether the fit needs a target. A given card reads one only if it is named, or if another option needs it."""
        return self.scorecard is None or self.needs_labels or self.target is not None or self.favorable is not None

    @property
    def searches(self) -> bool:
        """Whether fitting the points takes many passes, which are cheaper once the rows are binned."""
        return self.blind or METHODS[self.method].searches

    def smoothed_columns(self, source: Source) -> Collection[Column]:
        if self.method != "afflr":
            return ()
        return source.columns if self.monotone == "auto" else requested_directions(source, self.monotone)


def methods_using(option: str) -> list[str]:
    """The methods that take an option. One that no method lists is common to all."""
    return [name for name, method in METHODS.items() if option in method.options] or list(METHODS)


def require_known(settings: Settings) -> None:
    """Refuse a model whose method or constraint is unknown here. The file format allows any, so that they can grow."""
    for name, known in ((settings.method, [*METHODS, "calibrate", GIVEN]), (settings.constraint, [*CONSTRAINTS])):
        if name not in known:
            raise FairSQLError(f"The model is damaged or too new: {name!r} is not one of {listing(known)}.")
