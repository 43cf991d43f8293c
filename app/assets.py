"""The style sheets and scripts that ship beside the code."""

from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent


@cache
def asset(path: str) -> str:
    return (PACKAGE / path).read_text(encoding="utf-8")
