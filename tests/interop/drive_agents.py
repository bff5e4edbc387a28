"""Eight agents share four virtual simulators while a ninth process looks at them all.

Half use the shell, and half the official MCP client, two of those on one server. Each
taps by an index from its own listing, after the rows have moved up and the onlooker has
listed them anew. The devices' records must show the touches that the agents meant.
"""

import asyncio
import json
import sys
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from drive_mcp import text_of
from mcp.client.stdio import stdio_client

from mcp import ClientSession, StdioServerParameters

SIMULATORS, AGENTS, ROUNDS = 4, 8, 3
UDIDS = [f"{n:08X}-5117-4FA5-8000-{n:012X}" for n in range(1, SIMULATORS + 1)]
LAUNCH = "launch dev.simfast.demo --restart"

Step = Callable[[str], Awaitable[str]]


@dataclass
class Fleet:
    program: str
    folder: Path
    looks: dict[str, int] = field(default_factory=lambda: dict.fromkeys(UDIDS, 0))
    meant: dict[str, list[str]] = field(default_factory=lambda: {u: [] for u in UDIDS})

    @property
    def env(self) -> dict[str, str]:
        return {
            "SIMFAST_RUNTIME_DIR": str(self.folder),
            "SIMFAST_VIRTUAL": str(SIMULATORS),
        }

    def device(self, udid: str) -> Path:
        return self.folder / f"virtual-{SIMULATORS}/fleet/devices" / udid

    async def run(self, *args: str) -> str:
        child = await asyncio.create_subprocess_exec(
            self.program, *args, env=self.env, stdout=asyncio.subprocess.PIPE
        )
        printed = (await child.communicate())[0].decode()
        assert child.returncode == 0, (args, printed)
        return printed

    def lay_out(self) -> None:
        rows = [{"label": f"Banner {n}", "does": "remove"} for n in range(ROUNDS)]
        rows += [{"label": f"Task of agent {n}", "does": "nothing"} for n in range(AGENTS)]
        page = [{"kind": "Button", **row} for row in rows]
        profile = {"screens": {"pages": {"Demo": page}}, "launch_ms": 300}
        for udid in UDIDS:
            self.device(udid).mkdir(mode=0o700, parents=True)
            (self.device(udid) / "profile.json").write_text(json.dumps(profile))

    async def look_for_ever(self) -> None:
        while True:
            for udid in UDIDS:
                await self.run("see", "--udid", udid)
                self.looks[udid] += 1

    async def work(self, number: int, pin: str, step: Step) -> None:
        udid = json.loads(await self.run("status", "--udid", pin, "--format=json"))["udid"]
        task = f"Task of agent {number}"
        await step(LAUNCH)
        for banner in (f"Banner {n}" for n in range(ROUNDS)):
            lines = (await step("")).splitlines()
            index = next(line for line in lines if f"\t{task}" in line).split("\t")[0]
            await step(f"tap {banner} --no-see")
            # The look that is under way may have begun before the tap.
            enough = self.looks[udid] + 2
            while self.looks[udid] < enough:
                await asyncio.sleep(0.01)
            assert "warning: " not in await step(f"tap {index}")
            self.meant[udid] += [banner, task]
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
        server = StdioServerParameters(command=self.program, args=["mcp"], env=self.env)
        async with AsyncExitStack() as stack:
            sessions = []
            for _ in range(3):
                streams = await stack.enter_async_context(stdio_client(server))
                sessions.append(await stack.enter_async_context(ClientSession(*streams)))
                await sessions[-1].initialize()
            agents: asyncio.Future[Any] = asyncio.gather(
                *(self.from_the_shell(n) for n in range(4)),
                *(self.over_mcp(n, sessions[n % 3]) for n in range(4, AGENTS)),
            )
            onlooker = asyncio.create_task(self.look_for_ever())
            ended, _ = await asyncio.wait(
                [agents, onlooker], timeout=600, return_when=asyncio.FIRST_COMPLETED
            )
            onlooker.cancel()
            assert [it.result() for it in ended], "the agents did not finish"

    def audit(self) -> int:
        for udid, meant in self.meant.items():
            lines = (self.device(udid) / "record.jsonl").read_text().splitlines()
            touches = [it for it in map(json.loads, lines) if it["event"] == "touch"]
            landed = [(it["result"], it.get("label")) for it in touches]
            assert landed == [("hit", label) for label in meant], (udid, landed, meant)
        return sum(map(len, self.meant.values()))


def main() -> None:
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        fleet = Fleet(str(Path(sys.argv[1]).resolve()), Path(folder))
        fleet.lay_out()
        try:
            asyncio.run(fleet.share())
        finally:
            asyncio.run(fleet.run("stop", "--all"))
        touches = fleet.audit()
    assert touches == AGENTS * ROUNDS * 2
    print(f"All {touches} touches were as meant, under {sum(fleet.looks.values())} looks.")


if __name__ == "__main__":
    main()
