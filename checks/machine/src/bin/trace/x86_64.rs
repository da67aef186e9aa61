//! Traces with the processor's trap flag, which raises SIGTRAP after every instruction.
//!
//! This takes a fraction of the kernel's work for `ptrace`, which matters under Bochs.

use crate::digest::Trace;
use iced_x86::{Decoder, DecoderOptions, InstructionInfoFactory, Register, UsedMemory};
use libc::{c_int, mcontext_t, siginfo_t, ucontext_t};
use std::arch::asm;
use std::arch::x86_64::__cpuid_count;
use std::collections::BTreeMap;
use std::sync::Mutex;

// The handler may lock and allocate, since the traced code does neither.
static TRACE: Mutex<Trace> = Mutex::new(Trace::EMPTY);
static DECODED: Mutex<BTreeMap<u64, Operands>> = Mutex::new(BTreeMap::new());

struct Operands {
    memory: Vec<UsedMemory>,
    /// Where a signal frame holds the mask register that selects which elements are accessed.
    mask_offset: Option<usize>,
}

pub fn record(call: &mut dyn FnMut()) -> Trace {
    // SAFETY: installs a handler of the type that SA_SIGINFO asks for, then toggles only the trap flag.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = step as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        assert_eq!(libc::sigaction(libc::SIGTRAP, &action, std::ptr::null_mut()), 0);
        asm!("pushfq", "bts qword ptr [rsp], 8", "popfq");
        call();
        asm!("pushfq", "btr qword ptr [rsp], 8", "popfq");
    }
    std::mem::replace(&mut TRACE.lock().unwrap(), Trace::EMPTY)
}

extern "C" fn step(_signal: c_int, _info: &siginfo_t, context: &ucontext_t) {
    let context = &context.uc_mcontext;
    let address = context.gregs[libc::REG_RIP as usize] as u64;
    let (mut trace, mut decoded) = (TRACE.lock().unwrap(), DECODED.lock().unwrap());
    let operands = decoded.entry(address).or_insert_with(|| decode(address));

    trace.instruction(address);
    for operand in &operands.memory {
        let accessed = operand.virtual_address(0, |register, _, _| value(context, register));
        trace.access(accessed.expect("gathers and scatters are not traced"));
    }
    if let Some(offset) = operands.mask_offset {
        // SAFETY: the kernel saved the mask registers there.
        trace.access(unsafe { context.fpregs.byte_add(offset).cast::<u64>().read() });
    }
}

fn decode(address: u64) -> Operands {
    // SAFETY: the longest instruction has 15 bytes, and traced code is never last in its mapping.
    let code = unsafe { std::slice::from_raw_parts(address as *const u8, 15) };
    let instruction = Decoder::with_ip(64, code, address, DecoderOptions::NONE).decode();
    assert!(!instruction.is_invalid());
    let memory = InstructionInfoFactory::new().info(&instruction).used_memory().to_vec();
    let mask_offset = (instruction.has_op_mask() && !memory.is_empty())
        .then(|| __cpuid_count(0xd, 5).ebx as usize + 8 * instruction.op_mask().number());
    Operands { memory, mask_offset }
}

fn value(context: &mcontext_t, register: Register) -> Option<u64> {
    use libc::*;
    const BY_NUMBER: [c_int; 16] = [
        REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI, //
        REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
    ];
    if register.is_segment_register() {
        return Some(0);
    }
    register
        .is_gpr()
        .then(|| context.gregs[BY_NUMBER[register.full_register().number()] as usize] as u64)
}
