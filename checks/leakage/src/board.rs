//! A Cortex-M4 under Unicorn, with a probe on its registers and its memory bus.

use crate::probe::{Latch, Probe, REGISTERS};
use anyhow::{Context, Result, anyhow};
use elf::{ElfBytes, abi, endian::LittleEndian};
use std::collections::HashMap;
use unicorn_engine::unicorn_const::{Arch, HookType, MemType, Mode, Permission, uc_error};
use unicorn_engine::{RegisterARM as R, Unicorn};

pub const UNUSED: u8 = 0xa5;

const FLASH_SIZE: usize = 0x4_0000;
/// An address in flash that holds no code. Calls return to it.
const EXIT: u64 = 0x100;
const RAM: u64 = 0x2000_0000;
const RAM_SIZE: usize = 0x2000;
/// The firmware's two arguments: room for the cipher, and the call's input and output.
const CIPHER: u64 = RAM;
const INPUT: u64 = RAM + 0x100;

#[rustfmt::skip]
const PROBED: [R; REGISTERS] = [
    R::R0, R::R1, R::R2, R::R3, R::R4, R::R5, R::R6, R::R7,
    R::R8, R::R9, R::R10, R::R11, R::R12, R::SP, R::LR, R::APSR_NZCV,
];

pub struct Bench {
    pub probe: Probe,
    /// What the firmware's generator returns; zeros if absent.
    pub entropy: Option<fastrand::Rng>,
    pub entropy_drawn: usize,
    /// Reading every register at every step is slow. So first, while this is set, all are watched to
    /// find which ones each instruction changes; afterwards only those are read.
    pub learning: bool,
    written: Vec<u16>,
}

type Cpu<'a> = Unicorn<'a, Bench>;

pub struct Board {
    cpu: Cpu<'static>,
    symbols: HashMap<String, u64>,
}

fn emulated<T>(result: Result<T, uc_error>) -> Result<T> {
    result.map_err(|error| anyhow!("emulator: {error:?}"))
}

fn read(cpu: &Cpu, register: R) -> u32 {
    cpu.reg_read(register).expect("an ARM register") as u32
}

/// Samples the registers that the last instruction wrote.
fn retire(cpu: &mut Cpu) {
    let bench = cpu.get_data();
    let slot = bench.probe.address as usize / 2;
    let mut pending = if bench.learning { u16::MAX } else { bench.written[slot] };
    while pending != 0 {
        let index = pending.trailing_zeros() as usize;
        pending &= pending - 1;
        let value = read(cpu, PROBED[index]);
        let bench = cpu.get_data_mut();
        if bench.learning && *bench.probe.latch(Latch::Register(index)) != value {
            bench.written[slot] |= 1 << index;
        }
        bench.probe.write(Latch::Register(index), value);
    }
}

fn transfer(cpu: &mut Cpu, kind: MemType, address: u64, size: usize, value: i64) -> bool {
    let value = value as u32 & (u32::MAX >> (32 - 8 * size));
    if kind == MemType::WRITE {
        let mut old = [0; 4];
        cpu.mem_read(address, &mut old[..size]).expect("a store to RAM");
        cpu.get_data_mut().probe.store(value, u32::from_le_bytes(old));
    } else {
        cpu.get_data_mut().probe.load(value);
    }
    true
}

fn supply_entropy(cpu: &mut Cpu) {
    let mut bytes = vec![0; read(cpu, R::R1) as usize];
    let bench = cpu.get_data_mut();
    bench.entropy_drawn += bytes.len();
    if let Some(rng) = &mut bench.entropy {
        rng.fill(&mut bytes);
    }
    cpu.mem_write(read(cpu, R::R0).into(), &bytes).expect("a buffer in RAM");
}

impl Board {
    pub fn new(image: &[u8]) -> Result<Self> {
        let bench = Bench {
            probe: Probe::default(),
            entropy: None,
            entropy_drawn: 0,
            learning: true,
            written: vec![0; FLASH_SIZE / 2],
        };
        let mut cpu =
            emulated(Unicorn::new_with_data(Arch::ARM, Mode::THUMB | Mode::MCLASS, bench))?;
        emulated(cpu.mem_map(0, FLASH_SIZE, Permission::READ | Permission::EXEC))?;
        emulated(cpu.mem_map(RAM, RAM_SIZE, Permission::READ | Permission::WRITE))?;

        let file = ElfBytes::<LittleEndian>::minimal_parse(image)?;
        for segment in file.segments().context("no segments")? {
            if segment.p_type == abi::PT_LOAD {
                emulated(cpu.mem_write(segment.p_vaddr, file.segment_data(&segment)?))?;
            }
        }
        let (table, names) = file.symbol_table()?.context("no symbols")?;
        let symbols: HashMap<_, _> = table
            .iter()
            .map(|symbol| Ok((names.get(symbol.st_name as usize)?.to_owned(), symbol.st_value)))
            .collect::<Result<_>>()?;

        let entropy = symbols.get("entropy").context("no `entropy` function")? & !1;
        emulated(cpu.add_code_hook(0, FLASH_SIZE as u64, move |cpu, address, _| {
            retire(cpu);
            cpu.get_data_mut().probe.begin_instruction(address);
            if address == entropy {
                supply_entropy(cpu);
            }
        }))?;
        let transfers = HookType::MEM_READ_AFTER | HookType::MEM_WRITE;
        emulated(cpu.add_mem_hook(transfers, 0, u64::MAX, transfer))?;
        Ok(Self { cpu, symbols })
    }

    pub fn bench(&mut self) -> &mut Bench {
        self.cpu.get_data_mut()
    }

    /// Starts a trace with nothing left over from the last one.
    pub fn reset(&mut self) -> Result<()> {
        emulated(self.cpu.mem_write(RAM, &[0; RAM_SIZE]))?;
        self.bench().probe.clear();
        self.bench().entropy_drawn = 0;
        (0..REGISTERS).try_for_each(|index| self.set(index, 0))
    }

    /// The upper half of RAM, where only the stack is. It is then filled with `UNUSED`.
    pub fn take_stack(&mut self) -> Result<Vec<u8>> {
        let (start, len) = (RAM + RAM_SIZE as u64 / 2, RAM_SIZE / 2);
        let stack = emulated(self.cpu.mem_read_as_vec(start, len))?;
        emulated(self.cpu.mem_write(start, &vec![UNUSED; len]))?;
        Ok(stack)
    }

    fn set(&mut self, index: usize, value: u64) -> Result<()> {
        *self.bench().probe.latch(Latch::Register(index)) = value as u32;
        emulated(self.cpu.reg_write(PROBED[index], value))
    }

    /// Runs one of the firmware's functions on `data`, in place, and gives its verdict.
    pub fn call(&mut self, name: &str, data: &mut [u8]) -> Result<bool> {
        let entry = *self.symbols.get(name).with_context(|| format!("no `{name}` function"))?;
        for (index, value) in [(0, CIPHER), (1, INPUT), (13, RAM + RAM_SIZE as u64), (14, EXIT | 1)]
        {
            self.set(index, value)?;
        }
        emulated(self.cpu.mem_write(INPUT, data))?;
        emulated(self.cpu.emu_start(entry, EXIT, 0, 0))?;
        retire(&mut self.cpu);
        self.bench().probe.address = EXIT;
        emulated(self.cpu.mem_read(INPUT, data))?;
        Ok(read(&self.cpu, R::R0) == 1)
    }
}
