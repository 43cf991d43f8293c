"""Examples that open in one click."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from gibbs_lab.links import VERSION
from gibbs_lab.values import as_text


@dataclass(frozen=True)
class Preset:
    group: str
    key: str
    title: str
    about: str
    settings: Mapping[str, Any]

    @property
    def link(self) -> str:
        texts = {name: as_text(value) for name, value in self.settings.items()}
        return "?" + urlencode({"v": VERSION, **texts})


_PAPERS, _IDEAS, _REAL = "From the papers", "One idea each", "Real data"

_ALL = (
    Preset(
        _PAPERS,
        "median",
        "Median regression",
        "A line with no model for the noise",
        {"data": "median-regression"},
    ),
)

PRESETS = {preset.key: preset for preset in _ALL}

#: The live picture on the landing page.
LANDING = {"data": "one-sample", "loss": "check", "prior": "normal", "prior_sd": 1.0, "n": 40}
