"""Files to test with: those of tests/inputs, which are composed and model-labelled, and public ones where at hand."""

from pathlib import Path

OWN = Path(__file__).parents[1] / "inputs"
PUBLIC = Path(__file__).parents[3] / "shared/samples"


def inputs(pattern: str) -> list[Path]:
    own = sorted(OWN.glob(pattern))
    assert own, pattern
    return [*own, *sorted(PUBLIC.glob(pattern))]
