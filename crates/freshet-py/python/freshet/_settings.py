"""Keyword arguments as the text settings that Freshet takes."""

from collections.abc import Mapping


def text(value: object) -> str:
    """A value as the command line would spell it."""
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def settings(keywords: Mapping[str, object]) -> list[tuple[str, str]]:
    """One pair for each keyword, or for each item of a list."""
    return [
        (key, text(item))
        for key, value in keywords.items()
        for item in (value if isinstance(value, list | tuple) else [value])
    ]
