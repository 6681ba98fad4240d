#!/usr/bin/env python3
"""Runs clang-tidy on each batch or lone file of a finished Ninja build that has not passed before.

A pass is remembered under a hash of the linter, its settings, the compile command and every file
that the source includes, so it holds in any checkout.
"""

import argparse
import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Source:
    path: Path
    settings: Path
    command: str
    includes: list[Path]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def settings_for(object_file: str) -> Path:
    """A folder's own, if it has any. clang-tidy would look beside the batch, in the build."""
    own = ROOT / object_file.partition("/CMakeFiles/")[0] / ".clang-tidy"
    return own if own.exists() else ROOT / ".clang-tidy"


def read_sources(build: Path) -> list[Source]:
    """The build's own sources, without the generated ones."""
    includes_of: dict[str, list[Path]] = {}  # By object file.
    for paragraph in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"):
        files = [(build / line.strip()).resolve() for line in paragraph.splitlines()[1:]]
        includes_of[paragraph.partition(":")[0]] = files

    sources = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        path = Path(entry["file"]).resolve()
        if path.is_relative_to(build) and path.parent.name != "Unity":
            continue
        object_file = entry["command"].partition(" -o ")[2].split()[0]
        if object_file not in includes_of:
            sys.exit(f"error: {path} has not been built. Run scripts/test.sh first")
        settings = settings_for(object_file)
        sources.append(Source(path, settings, entry["command"], includes_of[object_file]))
    return sources


@functools.cache
def hash_of(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


def key_of(source: Source, linter_version: str) -> str:
    key = hashlib.sha256((linter_version + source.command.replace(str(ROOT), "")).encode())
    for file in [ROOT / ".clang-tidy", source.settings, *source.includes]:
        if file != source.path or file.parent.name != "Unity":  # A batch only names its files.
            key.update(hash_of(file))
    return key.hexdigest()


def passes(source: Source, build: Path, cache: Path, linter_version: str) -> bool:
    stamp = cache / key_of(source, linter_version)
    if stamp.exists():
        return True
    options = ["-p", str(build), "--quiet", f"--config-file={source.settings}"]
    command = [CLANG_TIDY, *options, str(source.path)]
    result = subprocess.run(command, check=False, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    build = options.build.resolve()

    version = output_of(CLANG_TIDY, "--version").splitlines()[0]
    check = functools.partial(passes, build=build, cache=options.cache, linter_version=version)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(check, read_sources(build)))
    print(f"{sum(results)} of {len(results)} batches and lone files pass")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
