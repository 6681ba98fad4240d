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

# Of the kernels that run 3x3 depthwise convolutions in bf16.
MAX_INSTRUCTIONS_PER_MULTIPLY_ADD = 4.0
MIN_WARPS = 16
# Of those, and of the kernels in STREAMING.
MIN_LOADS_IN_FLIGHT = 4

TILE_ROWS = 14  # Most tiles of MobileNet at batch 256 have 14 or 28.
TILED = ["tiled_depthwise_kernel", "tiled_depthwise_grad_kernel"]
# For a strip of a 3x3 window at stride 1: the trips of each loop, from the outermost in.
GENERAL = {
    "depthwise_kernel": (1, 3, 1, 3),  # Strips, rows, phases, taps.
    "depthwise_weight_grad_kernel": (1,),
    "depthwise_input_grad_kernel": (1, 3, 3),
}
STREAMING = [
    "moments_kernel",
    "affine_kernel",
    "affine_input_grad_kernel",
    "affine_coefficients_grad_kernel",
    "max_pool_kernel",
    "max_pool_grad_kernel",
    "avg_pool_kernel",
    "avg_pool_grad_kernel",
    "sum_each_image_kernel",
    "gate_kernel",
    "reduce_partials_kernel",
]
HOT = [*TILED, *GENERAL, *STREAMING, "combine_kernel"]

# An instruction is two words. The second holds its scheduling bits.
INSTRUCTION = re.compile(
    r"/\*([0-9a-f]{4,})\*/\s+(?:@!?U?P\w+ )?([^\s;]+)([^;]*);\s+/\* 0x\w+ \*/\s+/\* 0x(\w+) \*/"
)
TILE_WINDOW = re.compile(r"TileWindow<(\d), (\d)>")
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

    def is_bf16(self) -> bool:
        return "Bfloats" in self.name

    def window(self) -> tuple[int, int]:
        """The side and the stride that a depthwise kernel is counted for."""
        tiled = TILE_WINDOW.search(self.name)
        return (int(tiled[1]), int(tiled[2])) if tiled else (3, 1)

    def resident_warps(self) -> int:
        """Each quarter of a multiprocessor has 512 registers for a lane, given out in eights."""
        by_registers = 4 * (512 // (-(-self.registers // 8) * 8))
        block_warps = self.block_threads // 32
        return min(by_registers, 64) // block_warps * block_warps


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def readable(mangled: str) -> str:
    name = output_of("c++filt", mangled)
    name = re.sub(r"tic::kernels::cuda::|\(anonymous namespace\)::", "", name)
    # Its second argument is a lambda, which is named after the function that it is in.
    name = re.sub(r"(reduce_partials_kernel<\d), .*?(\w+)\(.*", r"\1, \2>", name)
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


def loop_nest(code: Code) -> list[Code]:
    """The longest loop that loads, the longest such loop within it, and so on."""
    loops = []
    for branch in code:
        if branch.is_a("BRA"):
            start = int(branch.operands.split()[-1], 16)
            loops.append([each for each in code if start <= each.address <= branch.address])
    nest: list[Code] = []
    for loop in sorted(filter(loads_in, loops), key=len, reverse=True):
        if not nest or set(loop) < set(nest[-1]):
            nest.append(loop)
    return nest


def loads_in_flight(loop: Code) -> float:
    """A trip's loads, over the times that it waits for one issued since it last waited."""
    pending = 0
    for _trip in range(2):  # The second may wait for what the first left pending.
        waits = 0
        for instruction in loop:
            if instruction.awaited_scoreboards() & pending:
                waits += 1
                pending = 0
            if instruction.is_a("LDG"):
                pending |= instruction.scoreboard()
    return len(loads_in(loop)) / max(waits, 1)


def executed(kernel: Kernel, nest: list[Code]) -> Code:
    """What a depthwise kernel runs for one tile or strip, if it skips nothing."""
    if kernel.family() in TILED:
        # A thread has one tile, so all that comes before its walk counts too.
        nest = [[each for each in kernel.code if each.address <= nest[0][-1].address], *nest]
    trips = GENERAL.get(kernel.family(), (1, TILE_ROWS))
    if len(trips) != len(nest):
        sys.exit(f"error: {kernel.name} does not have the loops that this script expects")
    code: Code = []
    for loop, inner, count in reversed(list(zip(nest, [*nest[1:], []], trips, strict=True))):
        code = count * (list(set(loop) - set(inner)) + code)
    return code


def useful_multiply_adds(kernel: Kernel, code: Code) -> int:
    """Those that the convolution needs for the values that the code stores, and no others."""
    stored = sum(each.bytes_moved() for each in code if each.is_a("STG"))
    values = stored // (2 if kernel.is_bf16() else 4)
    side, stride = kernel.window()
    needed = values * side * side
    if kernel.family() == "tiled_depthwise_grad_kernel":
        needed = 2 * needed // (stride * stride)  # The values are of dx, and it has two gradients.
    if not 0 < needed <= sum(each.is_a("FFMA", "FMUL") for each in code):
        sys.exit(f"error: the loop found in {kernel.name} is not its convolution")
    return needed


def report(kernel: Kernel, three_by_three: list[str]) -> list[str]:
    """Prints the kernel's row, and returns the limits that it misses."""
    nest = loop_nest(kernel.code)
    loop = nest[-1] if nest else kernel.code
    ratio = 0.0
    if kernel.family() in (*TILED, *GENERAL):
        code = executed(kernel, nest)
        ratio = len(code) / useful_multiply_adds(kernel, code)
    loads = loads_in_flight(loop)
    warps = kernel.resident_warps()
    shown_ratio = f"{ratio:.2f}" if ratio else ""
    figures = f"{len(loop):5} {shown_ratio:>8} {loads:6.1f} {kernel.registers:10} {warps:6}"
    print(f"{figures}  {kernel.name}")

    misses = []
    side, _ = kernel.window()
    is_limited = kernel.family() in three_by_three and kernel.is_bf16() and side == 3
    limit = MAX_INSTRUCTIONS_PER_MULTIPLY_ADD
    if (is_limited or kernel.family() in STREAMING) and loads < MIN_LOADS_IN_FLIGHT:
        misses.append(f"{loads:.1f} loads in flight, of at least {MIN_LOADS_IN_FLIGHT}")
    if is_limited and ratio > limit:
        misses.append(f"{ratio:.2f} instructions for a multiply-add, of at most {limit}")
    if is_limited and warps < MIN_WARPS:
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
    hot = [k for k in kernels if k.family() in HOT and "OneValue" not in k.name]
    if not hot:
        sys.exit("error: found no hot kernel for sm_90. Add 90 to CMAKE_CUDA_ARCHITECTURES")

    # In a build with no tiled kernels, the general ones run the 3x3 windows.
    has_tiled = set(TILED) <= {kernel.family() for kernel in hot}
    three_by_three = TILED if has_tiled else [*TILED, *GENERAL]
    print(" Loop  Per MAC  Loads  Registers  Warps  Kernel")
    hot.sort(key=lambda kernel: (HOT.index(kernel.family()), kernel.name))
    misses = [miss for kernel in hot for miss in report(kernel, three_by_three)]
    if misses:
        sys.exit("\n".join(f"error: {miss}" for miss in misses))


if __name__ == "__main__":
    main()
