"""Everything that decides: bins, points and cutoffs."""

import hashlib
import json

from fairsql._model.bins import Bins, Ranges
from fairsql._model.columns import Column, Record, key_of, key_order
from fairsql._model.floats import Aliases
from fairsql._model.roles import Groups

POINTS_PER_NAT = 1000  # points are log-odds in thousandths
# A given or scaled card is stored in thousandths of its own points. So a margin is a total over 1000 on any card.
STEPS_PER_POINT = POINTS_PER_NAT
MOST_POINTS = 2**31 - 1  # engines add stored points as 32-bit integers
BASE_POINTS = "basepoints"  # in place of a feature, in the row of a card's constant
TIE_HASH_DIGITS = 13  # hexadecimal digits of MD5: 52 bits, which a DOUBLE holds exactly
# Replacing each pattern in turn respells an integer key, as from 000012 or +12.0 to 12. Of zero, nothing is left.
INTEGER_SPELLING = (("[.]0*$", ""), ("^[+0]+", ""), ("^-0+", "-"))

Points = tuple[tuple[int, ...], ...]  # by feature, then by bin


class Cut(Record, frozen=True):
    """A decision threshold. Scores above `cutoff` are selected; one on it is, if its key's hash is `tie` or more."""

    cutoff: float
    tie: int = 0


class Card(Record, frozen=True):
    """The points and the cutoff for one group, or for everybody."""

    points: Points
    cut: Cut
    offset: int = 0  # the points of the group itself, under method="nb"
    pooled: bool = False  # whether the group was too small for a cutoff of its own


class OwnUnit(Record, frozen=True):
    """What a given or scaled card has besides its bins' points. On such a card 0 is no neutral value."""

    base: int  # a constant that is part of every total
    unseen: tuple[int, ...]  # by feature, the points of a value that is in no bin

    def centred(self, card: Points) -> tuple[Points, int]:
        """Return a card on which a value in no bin counts 0, and the constant that gives it the same totals."""
        by_feature = zip(card, self.unseen, strict=True)
        centred = tuple(tuple(points - unseen for points in by_bin) for by_bin, unseen in by_feature)
        return centred, self.base + sum(self.unseen)


class Rule(Record, frozen=True):
    """All that is needed to decide on a row."""

    features: tuple[Bins, ...]
    groups: Groups
    cards: tuple[Card, ...]  # one per group, or a single one when `blind`
    blind: bool = False  # scoring does not read the sensitive columns
    score: Column | None = None  # another model's score, in place of points
    tie_break: Column | None = None  # the key whose hash orders the rows on a cutoff
    lower_is_better: bool = False  # the score is negated when it is read, and the cutoffs are of that negative
    score_aliases: Aliases = ()  # of the cutoffs on `score`
    knockouts: tuple[Column, ...] = ()  # yes/no columns; a yes in any of them refuses the row
    own_unit: OwnUnit | None = None  # if the points are given or scaled; all cards then have the same points

    def in_points(self, stored: float) -> float:
        """Return stored points, or a total or cutoff of them, in the unit that people see."""
        return stored / STEPS_PER_POINT if self.own_unit else stored

    @property
    def has_whole_points(self) -> bool:
        """Whether every bin shows a whole number of points."""
        return not (
            self.own_unit and any(points % STEPS_PER_POINT for by_bin in self.cards[0].points for points in by_bin)
        )

    @property
    def base_points(self) -> int:
        return self.own_unit.base if self.own_unit else 0

    @property
    def unseen_points(self) -> tuple[int, ...]:
        """Each feature's points for a value that is in no bin."""
        return self.own_unit.unseen if self.own_unit else (0,) * len(self.features)

    def card_of(self, group: int) -> Card:
        return self.cards[0 if self.blind else group]

    @property
    def columns(self) -> list[Column]:
        """The columns that scoring reads."""
        sensitive = () if self.blind else self.groups.columns
        extra = [column for column in (self.score, self.tie_break) if column]
        return [*sensitive, *(bins.column for bins in self.features), *extra, *self.knockouts]

    @property
    def id(self) -> str:
        """A hash of everything that decides. The spelling of values and the order of features do not affect it.

        Stored models keep their id in every release, so the form that is hashed must never change. A field that a
        later format adds is hashed only where it is used.
        """
        features = sorted(_canonical_feature(bins, self.cards, index) for index, bins in enumerate(self.features))
        members = [[key_of(value) for value in member] for member in self.groups.members]
        canonical: list[object] = [
            features,
            None if self.blind else [self.groups.names, members],
            [[float(card.cut.cutoff) + 0.0, card.cut.tie, card.offset] for card in self.cards],
            self.score and self.score.name,
            self.tie_break and self.tie_break.name,
        ]
        if not self.blind and any(column.bands for column in self.groups.columns):
            canonical.append(["bands", [column.bands for column in self.groups.columns]])
        if self.lower_is_better:
            canonical.append(["lower_is_better"])
        if self.score_aliases:
            canonical.append(["score_aliases", sorted(self.score_aliases)])
        if self.knockouts:
            canonical.append(["knockouts", sorted(column.name for column in self.knockouts)])
        if self.own_unit:
            names = [bins.column.name for bins in self.features]
            canonical.append(["own_unit", self.base_points, sorted(zip(names, self.unseen_points, strict=True))])
        return hashlib.sha256(json.dumps(canonical).encode()).hexdigest()[:16]


def _canonical_feature(bins: Bins, cards: tuple[Card, ...], feature: int) -> list[object]:
    """Return a feature's name, bins and points in the form that the id hashes, in which categories are sorted."""
    if isinstance(bins, Ranges):
        bin_order = list(range(bins.size))
        shape: list[object] = ["ranges", bins.cuts, bins.missing]
        if bins.special or bins.cuts_start_bins:
            shape += [bins.special, bins.cuts_start_bins]
    else:
        pairs = sorted(zip(bins.keys, bins.bin_indexes, strict=True), key=lambda pair: key_order(pair[0]))
        bin_order = [index for _, index in pairs]
        if bins.other:
            bin_order.append(bins.size - 1)
        shape = ["categories", [key for key, _ in pairs], bins.other]
    if bins.aliases:
        shape.append(["aliases", sorted(bins.aliases)])
    points = [[card.points[feature][index] for index in bin_order] for card in cards]
    return [bins.column.name, shape, points]
