"""Two inventory names may lead to the same sessions."""

from collections.abc import Mapping
from typing import Any


def first_names(answers: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    """For each node, the first that has answered from the same place."""
    by_place: dict[str, str] = {}
    return {node: by_place.setdefault(answer.get("place", node), node) for node, answer in answers.items()}
