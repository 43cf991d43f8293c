"""One visitor: the wait for the first picture, and the server's CPU for a step of η."""

import asyncio
import time

from visitors import Visitor, cpu_seconds, running_server

STEPS = 40
VIEWS = ("posterior", "normal-limit", "regions", "calibration", "why")


async def steps(process, port, query):
    visitor = await Visitor(port).arrive(query)
    await visitor.change("eta", 0.499)
    before = cpu_seconds(process)
    for step in range(STEPS):
        await visitor.change("eta", round(0.501 + step / 50, 3))
    visitor.leave()
    return 1000 * (cpu_seconds(process) - before) / STEPS


def main():
    for name, query in (("landing page", ""), ("explorer", "v=1")):
        start = time.perf_counter()
        with running_server(wait=False) as (_, port):
            asyncio.run(Visitor(port).arrive(query))
            print(f"command to first picture, {name}: {time.perf_counter() - start:.1f} s")
    with running_server() as (process, port):
        # A seed each, so that no view finds its posteriors in the cache.
        queries = [f"view={view}&seed={seed}" for seed, view in enumerate(VIEWS)]
        for query in (*queries, "data=mcid", "data=mcid-curve"):
            cost = asyncio.run(steps(process, port, query))
            print(f"server CPU for a step of η, {query}: {cost:.0f} ms")


if __name__ == "__main__":
    main()
