"""Plays the helper under the real adbd: one screen, on the port that `am instrument` is given."""

import os
import socket
import sys
from pathlib import Path

ROWS = "".join(
    f'<node class="Button" text="Zoë {row} 🙂" clickable="true"'
    f' bounds="[0,{200 + row * 100}][1080,{300 + row * 100}]" padding="{"x" * 8000}"/>'
    for row in range(20)
)
XML = f'<hierarchy><node package="dev.shop" bounds="[0,0][1080,2400]">{ROWS}</node></hierarchy>'


def main() -> None:
    port = int(sys.argv[sys.argv.index("sessionPort") + 1])
    server = socket.create_server(("127.0.0.1", port))
    Path(os.environ["GUEST"], "helper.pid").write_text(str(os.getpid()))
    print("INSTRUMENTATION_STATUS: sessionReady=true\nINSTRUMENTATION_STATUS_CODE: 2", flush=True)
    verb = ""
    while verb != "quit":
        with server.accept()[0] as client, client.makefile() as lines:
            verb, request = lines.readline().split()[:2]
            body = XML.encode() if verb.startswith("snapshot") else b""
            head = f"requestId={request}\nok=true\npixelDensity=2.625\nbyteLength={len(body)}\n\n"
            client.sendall(head.encode() + body)


main()
