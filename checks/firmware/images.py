"""The targets, how an image is built for one, and how it is called."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, partial
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection
from unicorn import arm_const

from emulators import Emulator, Mspdebug, Qemu, Simavr, Trace, Unicorn

HERE = Path(__file__).parent
TAG_BYTES = 8
CALL_BYTES = 176


@dataclass(frozen=True)
class Target:
    name: str
    triple: str
    # Counts and traces, in `unit`.
    emulator: Callable[[], Emulator]
    unit: str
    # Runs the vectors on the 32-bit targets.
    board: Callable[[], Emulator] | None = None
    rustflag: str = ""
    # The multiplications whose time the core's manual fixes, and that the crate may use.
    multiplies: tuple[str, ...] = ()


def cortex_m(name: str, triple: str, model: int, board: str, *multiplies: str) -> Target:
    core, qemu = partial(Unicorn, model), partial(Qemu, f"arm -M {board}")
    return Target(name, triple, core, "instructions", qemu, multiplies=multiplies)


VIRT = partial(Qemu, "riscv32 -M virt -bios none -cpu rv32,zbkc=true")
M7 = partial(Unicorn, arm_const.UC_CPU_ARM_CORTEX_M7)
M33 = partial(Unicorn, arm_const.UC_CPU_ARM_CORTEX_M33)
RV32 = "riscv32imac-unknown-none-elf"
TARGETS = {
    "m0": cortex_m("Cortex-M0", "thumbv6m-none-eabi", arm_const.UC_CPU_ARM_CORTEX_M0, "microbit"),
    "m3": cortex_m(
        "Cortex-M3",
        "thumbv7m-none-eabi",
        arm_const.UC_CPU_ARM_CORTEX_M3,
        "mps2-an385",
        "mul",
        "mla",
    ),
    "m4": cortex_m(
        "Cortex-M4",
        "thumbv7em-none-eabi",
        arm_const.UC_CPU_ARM_CORTEX_M4,
        "mps2-an386",
        "mul",
        "mla",
    ),
    "m7": Target(
        "Cortex-M7", "thumbv7em-none-eabi", M7, "instructions", M7, "-Ctarget-cpu=cortex-m7"
    ),
    "m33": Target("Cortex-M33", "thumbv8m.main-none-eabi", M33, "instructions", M33),
    "rv32": Target("RV32IMAC", RV32, partial(Unicorn, None), "instructions", VIRT),
    "zbkc": Target(
        "RV32IMAC + Zbkc",
        RV32,
        partial(Unicorn, None, True),
        "instructions",
        VIRT,
        "-Ctarget-feature=+zbkc",
    ),
    "avr": Target("ATmega128", "avr-none", Simavr, "cycles"),
    "msp430": Target("MSP430", "msp430-none-elf", Mspdebug, "cycles"),
}


class Fault(IntEnum):
    """What the `planted` image does wrong."""

    NONE = 0
    WRONG_TAG = 1
    BRANCH_ON_KEY = 2
    INDEX_BY_KEY = 3
    KEY_LEFT = 4
    STATE_LEFT = 5
    LONG_MULTIPLY = 6


@dataclass(frozen=True)
class Image:
    sections: dict[int, bytes]
    entries: dict[str, int]

    @property
    def flash(self) -> int:
        return sum(map(len, self.sections.values()))


def cargo(target: Target, level: str, binary: str) -> subprocess.CompletedProcess[str]:
    # As with a target from rustup, `core` stays at opt-level 3. That also spares rebuilding it.
    crates = (
        "firmware-checks",
        "grain-128aead",
        "aead",
        "hybrid-array",
        "inout",
        "subtle",
        "zeroize",
    )
    value = level if level.isdigit() else f'"{level}"'
    options = [f"--config=profile.release.package.{crate}.opt-level={value}" for crate in crates]
    if target.rustflag:
        options.append(f'--config=target.{target.triple}.rustflags=["{target.rustflag}"]')
    script = 'source .ci/lib.sh && cd checks/firmware && cross_cargo build "$@"'
    command = [
        "bash",
        "-c",
        script,
        "-",
        target.triple,
        "--quiet",
        "--release",
        "--locked",
        "--bin",
        binary,
        *options,
    ]
    return subprocess.run(command, cwd=HERE / "../..", capture_output=True, text=True, check=False)


@cache
def build(target: Target, level: str, binary: str) -> Image:
    result = cargo(target, level, binary)
    assert result.returncode == 0, result.stderr
    path = HERE / "target" / target.triple / "release" / binary
    with path.with_suffix(".elf" if target.triple == "avr-none" else "").open("rb") as file:
        elf = ELFFile(file)
        symbols = elf.get_section_by_name(".symtab")
        assert isinstance(symbols, SymbolTableSection)
        return Image(
            {s["sh_addr"]: s.data() for s in elf.iter_sections() if s.name in (".text", ".rodata")},
            {s.name: s["st_value"] for s in symbols.iter_symbols()},
        )


@dataclass(frozen=True)
class Inputs:
    key: bytes
    nonce: bytes
    associated_data: bytes
    message: bytes


@dataclass(frozen=True)
class Outcome:
    accepted: bool
    buffer: bytes
    cost: int


@dataclass
class Device:
    """An image in an emulator."""

    image: Image
    emulator: Emulator
    fault: Fault = Fault.NONE
    trace: Trace | None = None
    # Moves the caller's buffers off a word boundary.
    misalignment: int = 0

    def seal(self, inputs: Inputs) -> Outcome:
        return self.call("seal", inputs, inputs.message + bytes(TAG_BYTES))

    def open(self, inputs: Inputs, packet: bytes) -> Outcome:
        return self.call("open", inputs, packet)

    def call(self, entry: str, inputs: Inputs, packet: bytes) -> Outcome:
        """Lays out a `Call` of `src/lib.rs`, then what it points to."""
        emulator, data = self.emulator, inputs.associated_data
        key = emulator.ram + CALL_BYTES + self.misalignment
        padded = data + bytes(-len(data) % 4)
        buffer = key + 28 + len(padded)
        fields = (
            key,
            key + 16,
            key + 28,
            len(data),
            buffer,
            len(packet),
            len(inputs.message),
            self.fault,
        )
        call = b"".join(field.to_bytes(emulator.pointer_bytes, "little") for field in fields)
        emulator.write(
            emulator.ram,
            call.ljust(key - emulator.ram) + inputs.key + inputs.nonce + padded + packet,
        )
        emulator.call(self.image.entries["set_key"], emulator.ram, None)
        accepted, cost = emulator.call(self.image.entries[entry], emulator.ram, self.trace)
        return Outcome(accepted, emulator.read(buffer, len(packet)), cost)


@contextmanager
def power_on(
    image: Image, make: Callable[[], Emulator], fault: Fault = Fault.NONE
) -> Iterator[Device]:
    emulator = make()
    try:
        for address, section in image.sections.items():
            emulator.load(address, section)
        yield Device(image, emulator, fault)
    finally:
        emulator.close()
