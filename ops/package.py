"""Makes everything that is published from the archives in a folder.

It writes there: SHA256SUMS, the npm packages, the Homebrew formula and the MCP registry's server.json.
The version and the repository's address come from Cargo.toml.
"""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Rust's name for each platform, with npm's `os` and `cpu`.
PLATFORMS = {
    "aarch64-apple-darwin": ("darwin", "arm64"),
    "x86_64-apple-darwin": ("darwin", "x64"),
    "aarch64-unknown-linux-gnu": ("linux", "arm64"),
    "x86_64-unknown-linux-gnu": ("linux", "x64"),
}


def manifest(key: str) -> str:
    found = re.search(f'^{key} = "(.*)"$', (ROOT / "Cargo.toml").read_text(), re.MULTILINE)
    assert found, f"Cargo.toml has no {key}"
    return found[1]


VERSION, REPOSITORY = manifest("version"), manifest("repository")
MCP_NAME = "io.github." + REPOSITORY.removeprefix("https://github.com/")


def pack(name: str, fields: dict[str, object], program: bytes, dist: Path) -> None:
    common = {key: manifest(key) for key in ("version", "description", "license")}
    repository = {"type": "git", "url": f"git+{REPOSITORY}.git"}
    package = {"name": name, **common, "repository": repository, **fields}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "package.json").write_text(json.dumps(package, indent=2))
        (folder / "bin").mkdir()
        (folder / "bin/simfast").write_bytes(program)
        (folder / "bin/simfast").chmod(0o755)
        for document in ("LICENSE", "README.md"):
            shutil.copy(ROOT / document, folder)
        subprocess.run(
            ["npm", "pack", "--silent", "--pack-destination", dist], cwd=folder, check=True
        )


def pack_for_npm(archives: dict[str, Path], dist: Path) -> None:
    for target, archive in archives.items():
        system, cpu = PLATFORMS[target]
        with tarfile.open(archive) as files:
            program = files.extractfile(f"simfast-{VERSION}-{target}/simfast")
            assert program, f"{archive} has no program"
            libc = {"libc": ["glibc"]} if system == "linux" else {}
            fields: dict[str, object] = {
                "os": [system],
                "cpu": [cpu],
                "preferUnplugged": True,
                **libc,
            }
            pack(f"simfast-{system}-{cpu}", fields, program.read(), dist)
    launcher = (ROOT / "ops/npm/simfast").read_text().replace("@REPOSITORY@", REPOSITORY)
    fields = {
        "bin": {"simfast": "bin/simfast"},
        "mcpName": MCP_NAME,
        # Windows has no shell for the launcher, so npm is left to refuse it.
        "os": ["!win32"],
        "optionalDependencies": {f"simfast-{os}-{cpu}": VERSION for os, cpu in PLATFORMS.values()},
    }
    pack("simfast", fields, launcher.encode(), dist)


def write_formula(sums: dict[str, str], dist: Path) -> None:
    lines = [f"homepage '{REPOSITORY}'", f"version '{VERSION}'"]
    for target, checksum in sums.items():
        system, cpu = PLATFORMS[target]
        os, chip = "mac" if system == "darwin" else "linux", "arm" if cpu == "arm64" else "intel"
        url = f"{REPOSITORY}/releases/download/v{VERSION}/simfast-{VERSION}-{target}.tar.gz"
        lines += [
            f"if OS.{os}? && Hardware::CPU.{chip}?",
            f"  url '{url}'",
            f"  sha256 '{checksum}'",
            "end",
        ]
    formula = (ROOT / "ops/simfast.rb").read_text()
    (dist / "simfast.rb").write_text(re.sub("head ENV.*", "\n  ".join(lines), formula))


def write_server(dist: Path) -> None:
    server = json.loads((ROOT / "server.json").read_text())
    server |= {
        "name": MCP_NAME,
        "version": VERSION,
        "repository": {"url": REPOSITORY, "source": "github"},
    }
    server["packages"][0]["version"] = VERSION
    (dist / "server.json").write_text(json.dumps(server, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where ops/release-archive.sh put the archives")
    parser.add_argument("--partial", action="store_true", help="allow platforms to be missing")
    arguments = parser.parse_args()
    dist: Path = arguments.folder.resolve()
    wanted = {it: dist / f"simfast-{VERSION}-{it}.tar.gz" for it in PLATFORMS}
    archives = {target: path for target, path in wanted.items() if path.exists()}
    if not archives or (len(archives) < len(wanted) and not arguments.partial):
        parser.error(
            f"{dist} has no archive for {', '.join(sorted(wanted.keys() - archives.keys()))}"
        )
    sums = {
        target: hashlib.sha256(path.read_bytes()).hexdigest() for target, path in archives.items()
    }
    (dist / "SHA256SUMS").write_text("".join(f"{sums[it]}  {archives[it].name}\n" for it in sums))
    pack_for_npm(archives, dist)
    write_formula(sums, dist)
    write_server(dist)


if __name__ == "__main__":
    main()
