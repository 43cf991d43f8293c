"""The threads that all visitors share, so that the event loop only ever draws."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")

#: The first moments of every job. There are more threads than cores, so a slider never queues.
QUICK = ThreadPoolExecutor(8, thread_name_prefix="quick")
#: Long jobs take turns here, a step each, and leave a core to everyone else.
SLOW = ThreadPoolExecutor(max(1, (os.cpu_count() or 2) - 1), thread_name_prefix="slow")


async def run(function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    return await asyncio.get_running_loop().run_in_executor(
        QUICK, partial(function, *args, **kwargs)
    )
