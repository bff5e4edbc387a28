"""Runs the manual's examples on the virtual simulator, each page in a shell and folder of its own.

A `console` block must print what the page says, times aside. An `sh` block is run if it asks for
the virtual simulator, and must succeed. Every link must lead somewhere.
"""

import difflib
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kit import open_rig, program_argument

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(console|sh)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
VARYING = re.compile(r"\d\d:\d\d:\d\d\.\d+| *\d+\.\d+ ?s\b|\(act .*\)|report: .*\.ips")
# The program has been built already.
CARGO = 'cargo() { [ "$1 $2" = "run --" ] && simfast "${@:3}"; }\n'


def script_and_output(page: Path) -> tuple[str, list[str]]:
    script, output = "", []
    for kind, text in BLOCK.findall(page.read_text()):
        if kind == "console":
            for line in text.splitlines():
                script += line[2:] + "\n" if line.startswith("$ ") else ""
                output += [] if line.startswith("$ ") else [line]
        elif re.search("--virtual|SIMFAST_VIRTUAL", text):
            script += f"set -e\n{{ {text} }} > /dev/null\nset +e\n"
    return script, output


def differences(page: Path, program: Path) -> list[str]:
    script, expected = script_and_output(page)
    with open_rig(program, 1) as rig:
        (rig.folder / "examples").symlink_to(ROOT / "examples")
        env = rig.env | {"PATH": f"{program.parent}:/usr/bin:/bin"}
        # The page must ask for the virtual simulator itself.
        del env["SIMFAST_VIRTUAL"]
        command = ["bash", "-c", f"exec 2>&1\n{CARGO}{script}echo end"]
        ran = subprocess.run(
            command, env=env, cwd=rig.folder, stdout=subprocess.PIPE, text=True, check=False
        )
    want, got = (
        [VARYING.sub("…", line) for line in lines]
        for lines in ([*expected, "end"], ran.stdout.splitlines())
    )
    return list(difflib.unified_diff(want, got, page.name, "what was printed", lineterm=""))


def broken_links(page: Path) -> list[str]:
    broken = []
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text()):
        name, _, anchor = link.partition("#")
        file = page.parent / name if name else page
        headings = (
            re.findall("^#+ (.*)", file.read_text(), re.MULTILINE)
            if anchor and file.exists()
            else []
        )
        anchors = [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings]
        if not file.exists() or (anchor and anchor not in anchors):
            broken.append(f"{page.relative_to(ROOT)} has a broken link to {link}")
    return broken


def main() -> int:
    program = program_argument()
    pages = [it for it in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if script_and_output(it)[0]]
    with ThreadPoolExecutor() as pool:
        wrong = [lines for lines in pool.map(lambda it: differences(it, program), pages) if lines]
    linking = ("*.md", "docs/*.md", "src/**/*.md", "tests/*.md", "bench/*.md")
    wrong += [
        lines for pattern in linking for it in ROOT.glob(pattern) if (lines := broken_links(it))
    ]
    for lines in wrong:
        print("\n".join(lines))
    print(f"{len(pages) - len(wrong)} of {len(pages)} pages print what they say")
    return 1 if wrong or not pages else 0


if __name__ == "__main__":
    sys.exit(main())
