"""Drives `simfast mcp` with the official Python MCP client."""

import asyncio
import base64
import struct

from kit import Rig, open_rig, program_argument, text_of
from mcp.types import ImageContent


async def drive(rig: Rig) -> None:
    async with rig.mcp() as session:
        assert len((await session.list_tools()).tools) == 17

        await session.call_tool("launch_app", {"bundle_id": "com.apple.Preferences"})
        tapped = await session.call_tool("tap", {"target": "General"})
        assert not tapped.is_error and "Heading\tGeneral" in text_of(tapped), tapped

        missed = await session.call_tool("tap", {"target": "Nowhere"})
        assert missed.is_error and "Heading\tGeneral" in text_of(missed), missed

        path = str(rig.folder / "shot.png")
        shot = await session.call_tool("screenshot", {"path": path, "inline": True})
        image = shot.content[1]
        assert text_of(shot) == path and isinstance(image, ImageContent), shot
        assert struct.unpack(">II", base64.b64decode(image.data)[16:24]) == (402, 874)


def main() -> None:
    with open_rig(program_argument(), 1) as rig:
        asyncio.run(drive(rig))
    print("The official MCP client launched, tapped, was refused, and got an image.")


if __name__ == "__main__":
    main()
