"""What the course's pages share: one component each, whose HTML is rendered once for everyone."""

from functools import partial
from typing import Any

import panel as pn
import param
from panel.custom import JSComponent

from gibbs_core.errors import GibbsError
from gibbs_lab.assets import asset
from gibbs_lab.course.lesson import LessonError

Message = dict[str, Any]


def scripts(*names: str) -> str:
    """One module from several files, which see each other's names."""
    return "\n".join(asset(f"course/static/{name}.js") for name in names)


def styles(*names: str) -> list[str]:
    return [asset(f"course/static/{name}.css") for name in names]


class Page(JSComponent):
    html = param.String(default="")

    def __init__(self, **params: Any) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0, **params)

    async def answer(self, message: Message) -> Message:
        raise NotImplementedError

    def _handle_msg(self, data: Message) -> None:
        pn.state.execute(partial(self._reply, data))

    async def _reply(self, message: Message) -> None:
        # Tells the page at once that the connection is alive, however long the answer takes.
        self._send_msg({"id": message["id"], "working": True})
        try:
            reply = await self.answer(message)
        except LessonError as error:
            reply = {"error": error.brief}
        except GibbsError as error:
            reply = {"error": str(error)}
        self._send_msg({"id": message["id"], **reply})
