from fairsql._model.rule import Rule


def points_text(rule: Rule, points: float, sign: str = "") -> str:
    return format(points, f"{sign},.0f")
