"""Four emulators behind one interface: write memory, call a function, read memory."""

import ctypes
import os
import re
import subprocess
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import reduce
from operator import xor
from pathlib import Path
from typing import IO, cast

import capstone  # type: ignore[import-untyped]
import unicorn
from unicorn import arm_const, riscv_const

# The address of each instruction executed, and of each load and store, in order.
Trace = list[int]


class Emulator(ABC):
    """`ram` is the start of `RAM_BYTES` for the caller's buffers and the stack."""

    RAM_BYTES = 3584
    pointer_bytes: int
    ram: int

    @property
    def stack_top(self) -> int:
        return self.ram + self.RAM_BYTES

    def load(self, address: int, section: bytes) -> None:
        self.write(address, section)

    def close(self) -> None:
        return

    @abstractmethod
    def write(self, address: int, data: bytes) -> None: ...

    @abstractmethod
    def read(self, address: int, count: int) -> bytes: ...

    @abstractmethod
    def call(self, entry: int, argument: int, trace: Trace | None) -> tuple[bool, int]:
        """Returns the function's result and its cost in instructions or cycles."""


class Unicorn(Emulator):
    """Counts and traces instructions on Cortex-M and RV32."""

    pointer_bytes = 4

    def __init__(self, model: int | None, zbkc: bool = False) -> None:
        """`model` is a Cortex-M, or None for RV32."""
        if model is None:
            self.cpu = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
            rom, self.ram, self.thumb = 0x8000_0000, 0x8010_0000, 0
            self.argument = riscv_const.UC_RISCV_REG_A0
            self.sp, self.link = riscv_const.UC_RISCV_REG_SP, riscv_const.UC_RISCV_REG_RA
        else:
            self.cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
            self.cpu.ctl_set_cpu_model(model)
            rom, self.ram, self.thumb = 0, 0x2000_0000, 1
            self.argument = arm_const.UC_ARM_REG_R0
            self.sp, self.link = arm_const.UC_ARM_REG_SP, arm_const.UC_ARM_REG_LR
        self.stop = rom + 0xFF00
        self.cpu.mem_map(rom, 0x10000)
        self.cpu.mem_map(self.ram, 0x1000)
        self.zbkc = zbkc
        self.instructions = 0
        self.executed: set[int] = set()
        self.trace: Trace | None = None
        self.cpu.hook_add(unicorn.UC_HOOK_CODE, self.on_instruction)

    def on_instruction(self, _cpu: object, address: int, *_: object) -> None:
        self.instructions += 1
        self.executed.add(address)
        assert self.instructions < 10**7, "the call does not return"
        if self.trace is not None:
            self.trace.append(address)
        if self.zbkc:
            self.stand_in_for_clmul(address)

    def stand_in_for_clmul(self, address: int) -> None:
        """Unicorn predates Zbkc. This only serves counting and tracing: QEMU runs the vectors."""
        word = int.from_bytes(self.read(address, 4), "little")
        if word & 0xFE00_507F == 0x0A00_1033:  # clmul, clmulh
            target, *sources = (
                riscv_const.UC_RISCV_REG_X0 + (word >> at & 31) for at in (7, 15, 20)
            )
            x, y = map(self.cpu.reg_read, sources)
            product = reduce(xor, (x << bit for bit in range(32) if y >> bit & 1), 0)
            self.cpu.reg_write(target, product >> 32 if word & 0x2000 else product % 2**32)
            self.cpu.reg_write(riscv_const.UC_RISCV_REG_PC, address + 4)

    def mnemonics(self) -> set[str]:
        """Of every instruction executed so far."""
        if self.thumb:
            decoder = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB)
        else:
            decoder = capstone.Cs(capstone.CS_ARCH_RISCV, capstone.CS_MODE_RISCV32)
        return {
            name
            for at in self.executed
            for _, _, name, _ in decoder.disasm_lite(self.read(at, 4), at, 1)
        }

    def on_access(self, _cpu: object, _kind: int, address: int, *_: object) -> None:
        if self.trace is not None:
            self.trace.append(address)
        if self.thumb:
            # Unicorn leaves stale IT bits behind when it hooks an access inside an IT block.
            self.cpu.reg_write(arm_const.UC_ARM_REG_EPSR, 1 << 24)

    def write(self, address: int, data: bytes) -> None:
        self.cpu.mem_write(address, data)

    def read(self, address: int, count: int) -> bytes:
        return bytes(self.cpu.mem_read(address, count))

    def call(self, entry: int, argument: int, trace: Trace | None) -> tuple[bool, int]:
        self.instructions, self.trace = 0, trace
        if trace is not None:
            self.cpu.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, self.on_access)
        self.cpu.reg_write(self.argument, argument)
        self.cpu.reg_write(self.sp, self.stack_top)
        self.cpu.reg_write(self.link, self.stop | self.thumb)
        self.cpu.emu_start(entry, self.stop)
        return self.cpu.reg_read(self.argument) == 1, self.instructions


class Child(Emulator):
    """An emulator that runs as a process and takes commands on its standard input."""

    def __init__(self, command: str) -> None:
        self.process = subprocess.Popen(
            command.split(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.commands = cast(IO[str], self.process.stdin)
        self.replies = cast(IO[str], self.process.stdout)

    def send(self, text: str) -> None:
        self.commands.write(text)
        self.commands.flush()

    def close(self) -> None:
        self.process.kill()
        with suppress(BrokenPipeError):
            self.process.communicate()


class Qemu(Child):
    """A whole board, driven through GDB's remote protocol. It neither counts nor traces."""

    pointer_bytes = 4
    CHUNK = 1024

    def __init__(self, board: str) -> None:
        super().__init__(
            f"qemu-system-{board} -S -gdb stdio -display none -serial none -monitor none"
        )
        self.arm = board.startswith("arm")
        self.ram = 0x2000_0000 if self.arm else 0x8010_0000
        self.stop = 0xFF00 if self.arm else 0x8000_FF00
        # QEMU lets single registers be set only after this question.
        self.ask("qXfer:features:read:target.xml:0,1")
        self.ask(f"Z1,{self.stop:x},2")

    def ask(self, packet: str) -> str:
        self.send(f"${packet}#{sum(packet.encode()) % 256:02x}")
        reply = "".join(iter(self.next_character, "#")).partition("$")[2]
        self.replies.read(2)
        self.send("+")
        assert not reply.startswith("E"), f"{packet[:20]}: {reply}"
        return reply

    def next_character(self) -> str:
        character = self.replies.read(1)
        assert character, "QEMU has stopped"
        return character

    def write(self, address: int, data: bytes) -> None:
        for at in range(0, len(data), self.CHUNK):
            chunk = data[at : at + self.CHUNK]
            self.ask(f"M{address + at:x},{len(chunk):x}:{chunk.hex()}")

    def read(self, address: int, count: int) -> bytes:
        return bytes.fromhex(self.ask(f"m{address:x},{count:x}"))

    def call(self, entry: int, argument: int, trace: Trace | None) -> tuple[bool, int]:
        assert trace is None
        if self.arm:  # r0, sp, lr, pc, and xPSR with its Thumb bit
            registers = {
                0: argument,
                13: self.stack_top,
                14: self.stop | 1,
                15: entry & ~1,
                25: 1 << 24,
            }
        else:  # a0, sp, ra, pc
            registers = {10: argument, 2: self.stack_top, 1: self.stop, 32: entry}
        for number, value in registers.items():
            self.ask(f"P{number:x}={value.to_bytes(4, 'little').hex()}")
        self.ask("c")
        return self.ask("p0" if self.arm else "pa") == "01000000", 0


class Simavr(Emulator):
    """An ATmega128, exact to the cycle."""

    pointer_bytes = 2
    ram = 0x200
    LIBRARY = Path(__file__).parent / "target/avr.so"
    DATA_SPACE = 0x80_0000
    SP, STOP = 0x5D, 0xFF00
    X, Y, Z = 26, 28, 30

    def __init__(self) -> None:
        self.simavr = ctypes.CDLL(str(self.LIBRARY))
        for function in (self.simavr.power_on, self.simavr.flash, self.simavr.ram):
            function.restype = ctypes.c_void_p
        self.avr = ctypes.c_void_p(self.simavr.power_on())
        self.flash, self.data = self.simavr.flash(self.avr), self.simavr.ram(self.avr)

    def load(self, address: int, section: bytes) -> None:
        if address < self.DATA_SPACE:
            ctypes.memmove(self.flash + address, section, len(section))
        else:
            self.write(address - self.DATA_SPACE, section)

    def write(self, address: int, data: bytes) -> None:
        ctypes.memmove(self.data + address, data, len(data))

    def read(self, address: int, count: int) -> bytes:
        return ctypes.string_at(self.data + address, count)

    def pointer_register(self, opcode: int) -> int | None:
        """The register pair through which an instruction reaches memory."""
        if opcode & 0xD000 == 0x8000:  # LDD, STD
            return self.Y if opcode & 8 else self.Z
        if opcode & 0xFC00 == 0x9000 and opcode & 15 not in (0, 15):  # LD, ST, LPM
            return (self.Z, self.Z, self.Y, self.X)[opcode >> 2 & 3]
        return self.Z if opcode == 0x95C8 else None  # LPM into r0

    def call(self, entry: int, argument: int, trace: Trace | None) -> tuple[bool, int]:
        def record(pc: int) -> None:
            assert trace is not None
            trace.append(pc)
            if pair := self.pointer_register(ctypes.c_uint16.from_address(self.flash + pc).value):
                trace.append(int.from_bytes(self.read(pair, 2), "little"))

        self.write(1, b"\0")
        self.write(24, argument.to_bytes(2, "little"))
        self.write(self.stack_top - 2, (self.STOP // 2).to_bytes(2, "big"))
        self.write(self.SP, (self.stack_top - 3).to_bytes(2, "little"))
        before = None if trace is None else ctypes.CFUNCTYPE(None, ctypes.c_uint32)(record)
        cycles = self.simavr.run(self.avr, entry, self.STOP, before)
        assert cycles > 0, "the AVR crashed"
        return self.read(24, 1) == b"\1", cycles


class Mspdebug(Child):
    """An MSP430 with no multiplier, counted in cycles."""

    pointer_bytes = 2
    ram = 0x1000
    STOP = 0xFF00
    CHUNK = 128

    def __init__(self) -> None:
        # Its --embedded mode can lose a command that comes at once after a reply.
        super().__init__("mspdebug -n sim")
        self.reply()
        self.ask("simio add tracer clock")
        self.ask(f"setbreak {self.STOP}")
        self.ask("set 2 0")

    def reply(self) -> str:
        reply = b""
        while not reply.endswith(b"(mspdebug) "):
            more = os.read(self.replies.fileno(), 65536)
            assert more, "mspdebug has stopped"
            reply += more
        return reply.decode()

    def ask(self, command: str) -> str:
        self.send(f"{command}\n")
        return self.reply()

    def write(self, address: int, data: bytes) -> None:
        for at in range(0, len(data), self.CHUNK):
            self.ask(f"mw {address + at} {data[at : at + self.CHUNK].hex(' ')}")

    def read(self, address: int, count: int) -> bytes:
        return bytes.fromhex(
            "".join(re.findall(r"\w{5}: ([\w ]+)\|", self.ask(f"md {address} {count}")))
        )

    def cycles(self) -> int:
        return int(re.findall(r"\bMCLK: +(\d+)", self.ask("simio info clock"))[0])

    def call(self, entry: int, argument: int, trace: Trace | None) -> tuple[bool, int]:
        self.write(self.stack_top - 2, self.STOP.to_bytes(2, "little"))
        for number, value in {0: entry, 1: self.stack_top - 2, 12: argument}.items():
            self.ask(f"set {number} {value}")
        first = self.cycles()
        state = self.ask("run" if trace is None else "regs")
        while trace is not None and (pc := self.register(state, "PC")) != self.STOP:
            instruction = state.partition(f" {pc:05x}: ")[2].partition("\n")[0]
            assert instruction, state
            trace.append(pc)
            trace.extend(
                self.register(state, name) for name in re.findall(r"[@(](R\d+|SP)", instruction)
            )
            state = self.ask("step")
        return self.register(state, "R12") & 0xFF == 1, self.cycles() - first

    @staticmethod
    def register(state: str, name: str) -> int:
        at = state.index(f"{name}: ") + len(name) + 2
        return int(state[at : at + 5], 16)
