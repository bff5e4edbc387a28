"""Eight agents share four virtual simulators while a ninth process looks at them all.

Half use the shell, and half the official MCP client, two of those on one server. Each
taps by an index from its own listing, after the rows have moved up and the watcher has
listed them anew. The devices' records must show the touches that the agents meant.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any

from kit import Rig, open_rig, program_argument, text_of, udid
from mcp import ClientSession

SIMULATORS, AGENTS, ROUNDS = 4, 8, 3
UDIDS = [udid(number) for number in range(1, SIMULATORS + 1)]
LAUNCH = "launch dev.simfast.demo --restart"

Step = Callable[[str], Awaitable[str]]


@dataclass
class Scenario:
    rig: Rig
    looks: dict[str, int] = field(default_factory=lambda: dict.fromkeys(UDIDS, 0))
    meant: dict[str, list[str]] = field(default_factory=lambda: {u: [] for u in UDIDS})

    async def run(self, *args: str) -> str:
        return await asyncio.to_thread(self.rig.ok, *args)

    def lay_out(self) -> None:
        rows = [{"label": f"Banner {n}", "does": "remove"} for n in range(ROUNDS)]
        rows += [{"label": f"Task of agent {n}", "does": "nothing"} for n in range(AGENTS)]
        page = [{"kind": "Button", **row} for row in rows]
        for number in range(1, SIMULATORS + 1):
            self.rig.set(number, screens={"pages": {"Demo": page}}, launch_ms=300)

    async def look_for_ever(self) -> None:
        while True:
            for simulator in UDIDS:
                await self.run("see", "--udid", simulator)
                self.looks[simulator] += 1

    async def work(self, number: int, pin: str, step: Step) -> None:
        simulator = json.loads(await self.run("status", "--udid", pin, "--format=json"))["udid"]
        task = f"Task of agent {number}"
        await step(LAUNCH)
        for banner in (f"Banner {n}" for n in range(ROUNDS)):
            lines = (await step("")).splitlines()
            index = next(line for line in lines if f"\t{task}" in line).split("\t")[0]
            await step(f"tap {banner} --no-see")
            # The look that is under way may have begun before the tap.
            enough = self.looks[simulator] + 2
            while self.looks[simulator] < enough:
                await asyncio.sleep(0.01)
            assert "warning: " not in await step(f"tap {index}")
            self.meant[simulator] += [banner, task]
        history = await self.run("history", "--udid", pin)
        assert history.count("launch") == 1 and history.count("Task") == ROUNDS, history

    async def from_the_shell(self, number: int) -> None:
        name = f"agent-{number}"

        async def step(line: str) -> str:
            return await self.run("--udid", name, *(["do", line] if line else ["see"]))

        await self.run("claim", "--wait", "600", "--holder", name)
        await self.work(number, name, step)
        await self.run("release", name)

    async def over_mcp(self, number: int, session: ClientSession) -> None:
        async def call(tool: str, **arguments: object) -> str:
            result = await session.call_tool(tool, arguments)
            assert not result.is_error, result
            return text_of(result)

        async def step(line: str) -> str:
            if line:
                return await call("batch", udid=pin, steps=[line])
            return await call("screen", udid=pin)

        pin = await call("simulators", action="claim", wait=600)
        await self.work(number, pin, step)
        await call("simulators", action="release", udid=pin)

    async def share(self) -> None:
        async with AsyncExitStack() as stack:
            sessions = [await stack.enter_async_context(self.rig.mcp()) for _ in range(3)]
            agents: asyncio.Future[Any] = asyncio.gather(
                *(self.from_the_shell(n) for n in range(4)),
                *(self.over_mcp(n, sessions[n % 3]) for n in range(4, AGENTS)),
            )
            watcher = asyncio.create_task(self.look_for_ever())
            ended, _ = await asyncio.wait(
                [agents, watcher], timeout=600, return_when=asyncio.FIRST_COMPLETED
            )
            watcher.cancel()
            assert [it.result() for it in ended], "the agents did not finish"

    async def play(self) -> None:
        # Each agent and the watcher may be waiting for a command at the same time.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(AGENTS + 1))
        try:
            await self.share()
        finally:
            # This ends any command that is still waiting, so the records are final.
            self.rig.ok("stop", "--all", "--force")

    def audit(self) -> int:
        for number, meant in enumerate(self.meant.values(), start=1):
            landed = self.rig.touches(number)
            assert landed == meant, (number, landed, meant)
        return sum(map(len, self.meant.values()))


def main() -> None:
    with open_rig(program_argument(), SIMULATORS) as rig:
        scenario = Scenario(rig)
        scenario.lay_out()
        asyncio.run(scenario.play())
        touches = scenario.audit()
    assert touches == AGENTS * ROUNDS * 2
    print(f"All {touches} touches were as meant, under {sum(scenario.looks.values())} looks.")


if __name__ == "__main__":
    main()
