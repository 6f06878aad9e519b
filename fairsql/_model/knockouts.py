"""What a value of a knock-out column means. A stored model's decisions rest on these words, so they must not change."""

from fairsql._model.columns import Value, key_of

MAX_KNOCKOUTS = 20
YES_WORDS = ("yes", "y", "true", "t", "1", "1.0")
NO_WORDS = ("no", "n", "false", "f", "0", "0.0")


def says_yes(value: Value) -> bool:
    """Return whether a value knocks its row out: a word for yes, or any number but 0. A missing value does not."""
    key = key_of(value)
    return key in YES_WORDS if isinstance(key, str) else bool(key)


def is_unclear(value: Value) -> bool:
    """Return whether a value is text that means neither yes nor no."""
    key = key_of(value)
    return isinstance(key, str) and key not in (*YES_WORDS, *NO_WORDS)
