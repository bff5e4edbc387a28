"""Drives `simfast mcp` with the official Python MCP client."""

import asyncio
import base64
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from mcp.client.stdio import stdio_client
from mcp.types import CallToolResult, ImageContent, TextContent

from mcp import ClientSession, StdioServerParameters


def text_of(result: CallToolResult) -> str:
    first = result.content[0]
    assert isinstance(first, TextContent), result
    return first.text


async def drive(server: StdioServerParameters, folder: Path) -> None:
    async with (
        stdio_client(server) as (reader, writer),
        ClientSession(reader, writer) as session,
    ):
        await session.initialize()
        assert len((await session.list_tools()).tools) == 15

        await session.call_tool("launch_app", {"bundle_id": "com.apple.Preferences"})
        tapped = await session.call_tool("tap", {"target": "General"})
        assert not tapped.is_error and "Heading\tGeneral" in text_of(tapped), tapped

        missed = await session.call_tool("tap", {"target": "Nowhere"})
        assert missed.is_error and "Heading\tGeneral" in text_of(missed), missed

        path = str(folder / "shot.png")
        shot = await session.call_tool("screenshot", {"path": path, "inline": True})
        image = shot.content[1]
        assert text_of(shot) == path and isinstance(image, ImageContent), shot
        assert struct.unpack(">II", base64.b64decode(image.data)[16:24]) == (402, 874)


def main() -> None:
    program = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        env = {"SIMFAST_RUNTIME_DIR": folder, "SIMFAST_VIRTUAL": "1"}
        server = StdioServerParameters(command=program, args=["mcp"], env=env)
        try:
            asyncio.run(drive(server, Path(folder)))
        finally:
            subprocess.run([program, "stop", "--all"], env=env, check=True)
    print("The official MCP client launched, tapped, was refused, and got an image.")


if __name__ == "__main__":
    main()
