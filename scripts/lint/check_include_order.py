#!/usr/bin/env python3
"""Fails if a file includes a header from a folder that comes after its own in CMakeLists.txt."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDER = re.compile(r"^add_subdirectory\((kernels|app|src/\w+)\)", re.MULTILINE)
INCLUDE = re.compile(r'#include "(\w+)/')


def main() -> int:
    folders = [ROOT / name for name in FOLDER.findall((ROOT / "CMakeLists.txt").read_text())]
    errors = []
    for index, folder in enumerate(folders):
        later = {other.name for other in folders[index + 1 :]}
        for file in sorted(folder.rglob("*")):
            if file.suffix not in (".cc", ".h", ".cu", ".cuh", ".in"):
                continue
            for number, line in enumerate(file.read_text().splitlines(), start=1):
                if (included := INCLUDE.match(line)) and included[1] in later:
                    place = f"{file.relative_to(ROOT)}:{number}"
                    errors.append(f"{place}: error: {folder.name} may not use {included[1]}")
    for error in errors:
        print(error, file=sys.stderr)
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
