#!/usr/bin/env python3
"""Prints what the hot kernels cost, from their sm_90 machine code, and fails if one misses a limit.

docs/performance.md gives the method.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MAX_INSTRUCTIONS_PER_MULTIPLY_ADD = 4.0  # Of the 3x3 depthwise kernels in bf16.
MIN_LOADS_IN_FLIGHT = 4
MIN_WARPS = 16

# The kernels that must keep several loads in flight, and those that are only shown.
LIMITED = [
    "tiled_depthwise_kernel",
    "tiled_depthwise_grad_kernel",
    "moments_kernel",
    "affine_kernel",
    "affine_input_grad_kernel",
    "affine_coefficients_grad_kernel",
    "max_pool_kernel",
    "max_pool_grad_kernel",
    "avg_pool_kernel",
    "avg_pool_grad_kernel",
    "reduce_partials_kernel",
]
SHOWN = [
    "depthwise_kernel",
    "depthwise_weight_grad_kernel",
    "depthwise_input_grad_kernel",
    "combine_kernel",
    "gate_kernel",
    "sum_each_image_kernel",
]

# An instruction is two words. The second holds its scheduling bits.
INSTRUCTION = re.compile(
    r"/\*([0-9a-f]{4,})\*/\s+(?:@!?U?P\w+ )?(\S+)([^;]*);\s+/\* 0x\w+ \*/\s+/\* 0x(\w+) \*/"
)
TILE_SHAPE = re.compile(r"TileShape<(Bfloats|Floats)<\d>, (\d), (\d),")
ACCESS_BYTES = {"U16": 2, "64": 8, "128": 16}


@dataclass(frozen=True)
class Instruction:
    address: int
    opcode: str
    operands: str
    scheduling: int

    def is_a(self, *names: str) -> bool:
        return self.opcode.split(".")[0] in names

    def bytes_moved(self) -> int:
        return next((ACCESS_BYTES[p] for p in self.opcode.split(".") if p in ACCESS_BYTES), 4)

    def scoreboard(self) -> int:
        """The counter that says when its result has arrived, as a bit. Number 7 is none."""
        return 1 << (self.scheduling >> 46 & 7)

    def awaited_scoreboards(self) -> int:
        return self.scheduling >> 52 & 0x3F


Code = list[Instruction]


@dataclass(frozen=True)
class Kernel:
    name: str
    code: Code
    registers: int
    block_threads: int

    def family(self) -> str:
        return self.name.split("<")[0]

    def resident_warps(self) -> int:
        """Each quarter of a multiprocessor has 512 registers for a lane, given out in eights."""
        by_registers = 4 * (512 // (-(-self.registers // 8) * 8))
        block_warps = self.block_threads // 32
        return min(by_registers, 64) // block_warps * block_warps


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def readable(mangled: str) -> str:
    name = re.sub(
        r"tic::kernels::cuda::|\(anonymous namespace\)::", "", output_of("c++filt", mangled)
    )
    name = re.sub(r"<(\d), .*?(\w+)\(.*", r"<\1, \2>", name) if "reduce_partials" in name else name
    return name.removeprefix("void ").split("(")[0].replace(" >", ">").strip()


def read_kernels(binary: Path) -> Iterator[Kernel]:
    def dump(part: str) -> str:
        return output_of("cuobjdump", "-arch=sm_90", part, binary)

    registers = dict(re.findall(r"Function (\S+):\s+REG:(\d+)", dump("-res-usage")))
    bounds = r"^\.nv\.info\.(\S+)\n(?:\t.*\n)*?.*EIATTR_MAX_THREADS\n.*\n\tValue:\t(\w+)"
    threads = dict(re.findall(bounds, dump("-elf"), re.MULTILINE))
    for text in dump("-sass").split("Function : ")[1:]:
        mangled = text.split()[0]
        code = [
            Instruction(int(address, 16), opcode, operands, int(second_word, 16))
            for address, opcode, operands, second_word in INSTRUCTION.findall(text)
        ]
        yield Kernel(readable(mangled), code, int(registers[mangled]), int(threads[mangled], 16))


def loads_in(code: Code) -> Code:
    return [instruction for instruction in code if instruction.is_a("LDG")]


def main_loop(code: Code) -> Code:
    """Of the loops that load and hold no other such loop, the longest."""
    loops = []
    for branch in code:
        if branch.is_a("BRA"):
            start = int(branch.operands.split()[-1], 16)
            loops.append([each for each in code if start <= each.address <= branch.address])
    loops = [loop for loop in loops if loads_in(loop)]
    innermost = [loop for loop in loops if not any(set(other) < set(loop) for other in loops)]
    return max(innermost, key=len, default=code)


def loads_in_flight(loop: Code) -> int:
    """How many loads are issued before the first instruction that waits for one of them."""
    pending = 0
    count = 0
    for instruction in loop:
        if instruction.awaited_scoreboards() & pending:
            break
        if instruction.is_a("LDG"):
            pending |= instruction.scoreboard()
            count += 1
    return count


def multiply_adds(kernel: Kernel, loop: Code) -> int | None:
    """Those that the convolution needs for the values that one trip stores."""
    shape = TILE_SHAPE.search(kernel.name)
    if shape is None:
        return None
    stored = sum(each.bytes_moved() for each in loop if each.is_a("STG"))
    values = stored // (2 if shape[1] == "Bfloats" else 4)
    taps, stride = int(shape[2]) ** 2, int(shape[3])
    # Backwards the values are of dx, and there are two gradients.
    needed = 2 * values * taps // stride**2 if "grad" in kernel.family() else values * taps
    if not 0 < needed <= sum(each.is_a("FFMA", "FMUL") for each in loop):
        sys.exit(f"error: the loop found in {kernel.name} is not its convolution")
    return needed


def report(kernel: Kernel) -> list[str]:
    """Prints the kernel's row, and returns the limits that it misses."""
    loop = main_loop(kernel.code)
    needed = multiply_adds(kernel, loop)
    ratio = len(loop) / needed if needed else None
    loads = loads_in_flight(loop)
    warps = kernel.resident_warps()
    total = sum(not each.is_a("NOP") for each in kernel.code)
    shown_ratio = "" if ratio is None else f"{ratio:.2f}"
    print(
        f"{total:6} {len(loop):6} {shown_ratio:>8} {len(loads_in(loop)):6} {loads:10}"
        f" {kernel.registers:10} {warps:6}"
        f"  {kernel.name}"
    )

    misses = []
    if kernel.family() in LIMITED and loads < MIN_LOADS_IN_FLIGHT:
        misses.append(f"{loads} loads in flight, of at least {MIN_LOADS_IN_FLIGHT}")
    shape = TILE_SHAPE.search(kernel.name)
    if ratio and shape and shape.group(1, 2) == ("Bfloats", "3"):
        limit = MAX_INSTRUCTIONS_PER_MULTIPLY_ADD
        if ratio > limit:
            misses.append(f"{ratio:.2f} instructions for a multiply-add, of at most {limit}")
        if warps < MIN_WARPS:
            misses.append(f"{warps} resident warps, of at least {MIN_WARPS}")
    return [f"{kernel.name} has {miss}" for miss in misses]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, nargs="+", help="the plug-in, objects or cubins")
    try:
        kernels = [k for binary in parser.parse_args().binaries for k in read_kernels(binary)]
    except subprocess.CalledProcessError as failure:
        sys.exit(f"error: {failure.stderr.strip()}")
    # Channels that do not divide into packs are rare, and their kernels are not tuned.
    hot = [k for k in kernels if k.family() in LIMITED + SHOWN and "OneValue" not in k.name]
    if not hot:
        sys.exit("error: found no hot kernel for sm_90. Add 90 to CMAKE_CUDA_ARCHITECTURES")

    print("   All   Loop  Per MAC  Loads  In flight  Registers  Warps  Kernel")
    hot.sort(key=lambda kernel: ((LIMITED + SHOWN).index(kernel.family()), kernel.name))
    misses = [miss for kernel in hot for miss in report(kernel)]
    if misses:
        sys.exit("\n".join(f"error: {miss}" for miss in misses))


if __name__ == "__main__":
    main()
