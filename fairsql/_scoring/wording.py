"""What each feature, or each of its bins, is called as a reason."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fairsql._features.bin_words import exact_labels
from fairsql._model.bins import Bins
from fairsql._model.errors import FairSQLError, listing, suggestion
from fairsql._model.fitted import Fitted

Labels = Mapping[str, str | Mapping[str, str]]
OTHER_BINS = "*"  # in place of a bin, for all that have no words of their own


@dataclass(frozen=True)
class Wording:
    """The words for one feature."""

    default: str
    by_bin: Sequence[str | None] = ()

    def of(self, index: int | None) -> str:
        """Return the words for a bin. None stands for a value in no bin."""
        return (self.by_bin[index] if self.by_bin and index is not None else None) or self.default


def check_labels(name: str, labels: object) -> None:
    def is_text(text: object) -> bool:
        return isinstance(text, str) and bool(text.strip())

    def is_words(words: object) -> bool:
        return is_text(words) or (isinstance(words, Mapping) and all(map(is_text, [*words, *words.values()])))

    if labels is None or (
        isinstance(labels, Mapping) and all(map(is_text, labels)) and all(map(is_words, labels.values()))
    ):
        return
    raise FairSQLError(
        "reason_labels= gives features or single bins their wording, as in reason_labels={'arrears': 'Late payments', "
        f"'bureau': {{'special -9': 'No credit file'}}}}, not {labels!r:.200}."
    )


def wording_by_feature(fitted: Fitted, reason_labels: Labels | None) -> list[Wording]:
    """Return each feature's words: those in `reason_labels`, or else a given card's, or else its name."""
    features = [bins.column.name for bins in fitted.rule.features]
    known = [*(name for name, _ in fitted.left_out), *features, *(column.name for column in fitted.rule.knockouts)]
    by_spelling = {name.lower(): name for name in known} | {name: name for name in known}
    labels = {}
    for name, label in (reason_labels or {}).items():
        column = by_spelling.get(name) or by_spelling.get(name.lower())
        if not column:
            hint = suggestion(name, features) or f" It has {listing(features) or 'none'}."
            raise FairSQLError(f"reason_labels= names {name!r}, which is not a feature of the model.{hint}")
        labels[column] = label
    on_card = fitted.bin_reasons or [()] * len(features)
    return [
        _wording(bins, labels.get(bins.column.name), reasons)
        for bins, reasons in zip(fitted.rule.features, on_card, strict=True)
    ]


def _wording(bins: Bins, label: str | Mapping[str, str] | None, on_card: Sequence[str | None]) -> Wording:
    if label is None:
        return Wording(bins.column.name, on_card)
    if isinstance(label, str):
        return Wording(label)
    indexes = {name: _bin_index(bins, name) for name in label}
    by_index = {index: label[name] for name, index in indexes.items()}
    if None in by_index or not on_card:
        on_card = [None] * bins.size
    by_bin = [by_index.get(index, reason) for index, reason in enumerate(on_card)]
    return Wording(by_index.get(None, bins.column.name), by_bin)


def _bin_index(bins: Bins, name: str) -> int | None:
    """Return the bin that has this name in `Model.scorecard` or in a saved card, or None for `OTHER_BINS`."""
    shown = bins.labels()
    for labels in (exact_labels(bins), shown):
        for spell in (str, lambda text: text.strip().lower()):
            spellings = [spell(label) for label in labels]
            if spell(name) in spellings:
                return spellings.index(spell(name))
    if name == OTHER_BINS:
        return None
    raise FairSQLError(
        f"reason_labels= names the bin {name!r}, which {bins.column.name!r} does not have. "
        f"Its bins are {listing(shown, 40)}."
    )
