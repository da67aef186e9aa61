//! A plugin for `qemu-user` that hashes the address of every instruction and memory access.
//!
//! The guest collects the trace so far with the system call `COLLECT`, whose argument is a pipe.

use std::ffi::{c_int, c_uint, c_void};
use std::sync::Mutex;

#[path = "../src/bin/trace/digest.rs"]
mod digest;
use digest::{COLLECT, Trace};

type Handle = *mut c_void;
const NO_REGISTERS: c_int = 0;
const READS_AND_WRITES: c_int = 3;

unsafe extern "C" {
    fn qemu_plugin_register_vcpu_tb_trans_cb(id: u64, callback: extern "C" fn(u64, Handle));
    fn qemu_plugin_register_vcpu_syscall_cb(
        id: u64,
        callback: extern "C" fn(u64, c_uint, i64, u64),
    );
    fn qemu_plugin_tb_n_insns(block: Handle) -> usize;
    fn qemu_plugin_tb_get_insn(block: Handle, index: usize) -> Handle;
    fn qemu_plugin_insn_vaddr(instruction: Handle) -> u64;
    fn qemu_plugin_register_vcpu_insn_exec_cb(
        instruction: Handle,
        callback: extern "C" fn(c_uint, u64),
        flags: c_int,
        data: u64,
    );
    fn qemu_plugin_register_vcpu_mem_cb(
        instruction: Handle,
        callback: extern "C" fn(c_uint, u32, u64, u64),
        flags: c_int,
        accesses: c_int,
        data: u64,
    );
}

static TRACE: Mutex<Trace> = Mutex::new(Trace::EMPTY);

/// The interface of QEMU 7.2.
#[unsafe(no_mangle)]
static qemu_plugin_version: c_int = 1;

#[unsafe(no_mangle)]
extern "C" fn qemu_plugin_install(id: u64) -> c_int {
    // SAFETY: `id` is QEMU's, and the callbacks take a prefix of the arguments that it passes.
    unsafe {
        qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
        qemu_plugin_register_vcpu_syscall_cb(id, system_call);
    }
    0
}

extern "C" fn translated(_id: u64, block: Handle) {
    // SAFETY: the block and its instructions are valid during this callback.
    unsafe {
        for index in 0..qemu_plugin_tb_n_insns(block) {
            let instruction = qemu_plugin_tb_get_insn(block, index);
            let address = qemu_plugin_insn_vaddr(instruction);
            qemu_plugin_register_vcpu_insn_exec_cb(instruction, executed, NO_REGISTERS, address);
            qemu_plugin_register_vcpu_mem_cb(
                instruction,
                accessed,
                NO_REGISTERS,
                READS_AND_WRITES,
                0,
            );
        }
    }
}

extern "C" fn executed(_cpu: c_uint, address: u64) {
    TRACE.lock().unwrap().instruction(address);
}

extern "C" fn accessed(_cpu: c_uint, _kind: u32, address: u64, _data: u64) {
    TRACE.lock().unwrap().access(address);
}

extern "C" fn system_call(_id: u64, _cpu: c_uint, number: i64, pipe: u64) {
    if number == COLLECT {
        let trace = std::mem::replace(&mut *TRACE.lock().unwrap(), Trace::EMPTY);
        // SAFETY: writes a live, padding-free value. Guest and emulator share their descriptors.
        unsafe { libc::write(pipe as c_int, (&raw const trace).cast(), size_of::<Trace>()) };
    }
}
