#!/usr/bin/env python3
"""Fails if two files that are compiled in one batch have private functions of the same name.

The compiler takes the two for overloads, and may quietly call the wrong one.
"""

import argparse
import json
import re
import sys
from pathlib import Path

INCLUDED = re.compile(r'^#include "(.*)"', re.MULTILINE)
PRIVATE_BLOCK = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
# As clang-format lays one out: from the first column, with no = before its parameters.
FUNCTION = re.compile(r"^(?![\s/#]|static_assert)[^=(\n]*?[ &*]([a-z]\w*)\(", re.MULTILINE)


def private_functions(text: str) -> set[str]:
    return {name for block in PRIVATE_BLOCK.findall(text) for name in FUNCTION.findall(block)}


def clashes_in(batch: Path) -> list[str]:
    clashes = []
    owners: dict[str, str] = {}
    for source in INCLUDED.findall(batch.read_text()):
        names = private_functions(Path(source).read_text())
        clashes += [
            f"error: {owners[name]} and {source} each have a private {name}(). Rename one"
            for name in sorted(owners.keys() & names)
        ]
        owners |= dict.fromkeys(names, source)
    return clashes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    # A search of the build folder would also find the batches of earlier layouts.
    commands = json.loads((parser.parse_args().build / "compile_commands.json").read_text())
    sources = [Path(command["file"]) for command in commands]
    batches = [source for source in sources if source.parent.name == "Unity"]
    clashes = [clash for batch in batches for clash in clashes_in(batch)]
    for clash in clashes:
        print(clash, file=sys.stderr)
    return 1 if clashes else 0


if __name__ == "__main__":
    sys.exit(main())
