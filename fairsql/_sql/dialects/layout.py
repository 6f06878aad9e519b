"""Tighten sqlglot's pretty SQL, which spreads every parenthesis, WHEN and list item over lines of their own."""

import re

WIDTH = 110

_LIST_ITEM = re.compile(r"""(-?\d+|'(?:[^']|'')*'|["`]\w+["`]),?""")


def tightened(sql: str) -> str:
    """The same SQL with some line breaks removed. No name or literal in it may hold a line break."""
    lines: list[str] = []
    after_item = False
    for line in sql.split("\n"):
        text = line.lstrip(" ")
        is_item = bool(_LIST_ITEM.fullmatch(text))
        continues_list = is_item and after_item and lines[-1].endswith(",") and len(lines[-1]) + len(text) < WIDTH
        if continues_list or text.startswith("THEN "):
            lines[-1] += f" {text}"
        elif text.startswith(")") and _closes_short_group(lines, text):
            inner = lines.pop().lstrip(" ")
            lines[-1] += inner + text
        else:
            lines.append(line)
        after_item = is_item
    return "\n".join(lines)


def _closes_short_group(lines: list[str], closing: str) -> bool:
    """Whether an opening parenthesis, the one line after it and this closing line fit on one line."""
    opening, inner = lines[-2:]
    return opening.endswith("(") and len(opening) + len(inner.lstrip(" ")) + len(closing) <= WIDTH
