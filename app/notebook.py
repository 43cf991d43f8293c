"""The explorer in a Jupyter notebook."""

from typing import Any

import panel as pn

from gibbs_lab.exports.menu import ExportMenu
from gibbs_lab.live.board import Board
from gibbs_lab.live.controls import Controls, ViewBar
from gibbs_lab.settings import Settings


def explorer(**settings: Any) -> pn.viewable.Viewable:
    """The controls, tabs and plots, to end a cell with.

    `settings` have the names they have in a link, and `data` may come from `read_data`.
    """
    pn.extension(inline=True)
    state = Settings(settings)
    board = Board(state)
    side = pn.Column(Controls(state), width=270, margin=(0, 14, 0, 0))
    parts = ViewBar(state, address_bar=False), board, ExportMenu(state, board)
    return pn.Row(side, pn.Column(*parts, sizing_mode="stretch_width"), sizing_mode="stretch_width")
