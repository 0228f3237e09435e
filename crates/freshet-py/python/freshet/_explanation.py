"""What a model says about itself or about one prediction."""

import json
from typing import Any


class Explanation:
    """Rules, a tree, class statistics or member weights. ``print`` it, or read its parts.

    Attributes:
        summary: One or two sentences.
        tables: Each table by its title, as a list of rows keyed by column.
        tree: The tree's nodes, if the model is a tree.
        dot: That tree in Graphviz's language.
    """

    def __init__(self, data: str, text: str, dot: str | None) -> None:
        parts = json.loads(data)
        self.summary: str = parts["summary"]
        self.tables: dict[str, list[dict[str, Any]]] = {
            table["title"]: [
                dict(zip(table["columns"], row, strict=False)) for row in table["rows"]
            ]
            for table in parts["tables"]
        }
        self.tree: dict[str, Any] | None = parts["tree"]
        self.dot = dot
        self._text = text

    def __repr__(self) -> str:
        return self._text
