"""Put a row's knock-outs before the reasons that its points give."""

from collections.abc import Mapping, Sequence

from fairsql._model.columns import Column
from fairsql._sql import syntax as s
from fairsql._sql.stages import Stage
from fairsql._sql.syntax import Expr
from fairsql._sql.values import ValueExpressions


def reasons_after_knockouts(
    values: ValueExpressions, wording: Mapping[Column, str], from_points: Sequence[Expr]
) -> tuple[Stage, list[Expr]]:
    """Return a stage of helper columns, and as many reasons as `from_points` has. Equal wordings count once."""
    texts = list(dict.fromkeys(wording.values()))
    stage: Stage = {}
    flags = [s.column(f"_fs_knockout_{i + 1}") for i in range(len(texts))]
    for flag, text in zip(flags, texts, strict=True):
        columns = [column for column in wording if wording[column] == text]
        stage[flag.name] = s.case([(values.is_knocked_out(columns), 1)], 0)
    others = [s.column(f"_fs_point_reason_{i + 1}") for i in range(len(from_points))]
    stage |= {other.name: reason for other, reason in zip(others, from_points, strict=True)}

    reasons = []
    for position in range(len(from_points)):
        # The first running count of true flags to pass this position belongs to the knock-out that goes there.
        branches = [
            (s.gt(s.add(*flags[: i + 1]), position), values.dialect.text(texts[i])) for i in range(position, len(texts))
        ]
        branches += [(s.eq(s.add(*flags), n), others[position - n]) for n in range(min(position, len(texts)) + 1)]
        reasons.append(s.case(branches))
    return stage, reasons
