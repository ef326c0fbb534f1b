//! A stand-in for NVIDIA's `libcuda.so`, which interprets the PTX that it is given.
//!
//! It is as unforgiving as a real driver may be. Device memory starts as garbage, every access is
//! checked, and a fault spoils the context for good. A stream does none of its work until someone
//! waits for it, so a missing wait gives wrong cells. Like the real one, it trusts host pointers.
//!
//! `SIMULATED_GPU` has settings such as `memory=300000 fail_at=40`:
//!
//! | setting | meaning |
//! | --- | --- |
//! | `devices`, `version`, `capability`, `memory` | what it reports |
//! | `fail_at` | the number of the launch or copy that fails |
//! | `fail_after` | the milliseconds after which one does |
//! | `wrong` | if 1, `lop3` is wrong in the first third of a long kernel, which is a plane's inner loop |
//! | `longest` | kernels of more instructions than this spill |
//! | `log` | a file to which it adds a line for each context and each copy to or from the host |
//! | `keep` | a folder in which it saves each kernel's text, as `0.ptx` and so on |
//!
//! The tests build it with `rustc --edition 2024 --crate-type cdylib -O`.
#![allow(non_snake_case)]

mod device;
mod ptx;
mod warp;

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use device::{Device, Failure, Status, Work, log, setting};
use ptx::Kernel;

static DEVICE: Mutex<Device> = Mutex::new(Device::new());
/// The id of the process that called `cuInit`.
static STARTED_IN: AtomicU32 = AtomicU32::new(0);

/// What the handle of a module, or of its one function, points to.
struct Module(Arc<Kernel>);

thread_local! {
    static CONTEXTS: Cell<u32> = const { Cell::new(0) };
}

fn started() -> Status {
    if STARTED_IN.load(Relaxed) == std::process::id() {
        Ok(())
    } else {
        Err(Failure::NotInitialized)
    }
}

/// Does some `work` that needs a current context.
fn in_context(work: impl FnOnce(&mut Device) -> Status) -> Status {
    started()?;
    if CONTEXTS.get() == 0 {
        return Err(Failure::InvalidContext);
    }
    let mut device = DEVICE.lock().unwrap();
    device.health?;
    work(&mut device)
}

fn keep(text: &str) {
    if let Some(folder) = setting::<String>("keep") {
        let number = std::fs::read_dir(&folder).unwrap().count();
        std::fs::write(format!("{folder}/{number}.ptx"), text).unwrap();
    }
}

/// Writes a result of a call.
fn give<T>(place: &mut T, value: T) -> Status {
    *place = value;
    Ok(())
}

macro_rules! calls {
    ($($name:ident($($argument:ident: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> i32 {
            let status: Status = $body;
            status.map_or_else(|failure| failure as i32, |()| 0)
        }
    )*};
}

calls! {
    cuDriverGetVersion(version: &mut i32) { give(version, setting("version").unwrap_or(13_000)) }
    cuInit(_flags: u32) {
        let is_hidden = std::env::var_os("CUDA_VISIBLE_DEVICES").is_some_and(|it| it.is_empty());
        if is_hidden || setting("devices") == Some(0) {
            Err(Failure::NoDevice)
        } else {
            let _already = STARTED_IN.compare_exchange(0, std::process::id(), Relaxed, Relaxed);
            started()
        }
    }
    cuDeviceGetCount(count: &mut i32) { started().and(give(count, setting("devices").unwrap_or(1))) }
    cuDeviceGet(device: &mut i32, ordinal: i32) { started().and(give(device, ordinal)) }
    cuDeviceGetName(name: &mut [u8; 10], _length: i32, _device: i32) { give(name, *b"simulator\0") }
    cuDeviceGetAttribute(value: &mut i32, attribute: i32, _device: i32) {
        match attribute {
            // The multiprocessors, and the major compute capability.
            16 => give(value, 1),
            75 => give(value, setting("capability").unwrap_or(9)),
            _ => Err(Failure::InvalidValue),
        }
    }
    cuDevicePrimaryCtxRetain(context: &mut usize, device: i32) {
        log(format_args!("context {device}"));
        started().and(give(context, 1))
    }
    cuCtxPushCurrent_v2(_context: usize) { started().map(|()| CONTEXTS.set(CONTEXTS.get() + 1)) }
    cuCtxPopCurrent_v2(context: &mut usize) {
        CONTEXTS.set(CONTEXTS.get() - 1);
        give(context, 1)
    }

    cuMemGetInfo_v2(free: &mut usize, total: &mut usize) {
        in_context(|device| give(free, device.free()).and(give(total, Device::total())))
    }
    cuMemAlloc_v2(address: &mut u64, bytes: usize) {
        in_context(|device| give(address, device.allocate(bytes)?))
    }
    cuMemFree_v2(address: u64) { in_context(|device| device.release(address)) }
    cuMemHostAlloc(address: &mut usize, bytes: usize, _flags: u32) {
        in_context(|device| give(address, device.pin(bytes)))
    }
    cuMemFreeHost(address: usize) { in_context(|device| device.unpin(address)) }

    cuStreamCreate(stream: &mut usize, _flags: u32) { in_context(|device| give(stream, device.new_stream())) }
    cuStreamSynchronize(stream: usize) { in_context(|device| device.wait(stream)) }
    cuStreamDestroy_v2(stream: usize) { in_context(|device| device.wait(stream)) }
    cuMemsetD8Async(to: u64, value: u8, bytes: usize, stream: usize) {
        in_context(|device| device.queue(stream, Work::Fill { to, value, bytes }))
    }
    cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: usize) {
        in_context(|device| device.queue(stream, Work::Copy { to, from, bytes }))
    }
    cuMemcpyHtoDAsync_v2(to: u64, from: usize, bytes: usize, stream: usize) {
        log(format_args!("in {bytes}"));
        in_context(|device| device.queue(stream, Work::In { to, from, bytes }))
    }
    cuMemcpyDtoHAsync_v2(to: usize, from: u64, bytes: usize, stream: usize) {
        log(format_args!("out {bytes}"));
        in_context(|device| device.queue(stream, Work::Out { to, from, bytes }))
    }

    cuModuleLoadData(module: &mut Option<Box<Module>>, text: *const c_char) {
        // SAFETY: the caller gives text that ends in a NUL.
        let text = unsafe { CStr::from_ptr(text) }.to_string_lossy();
        in_context(|_| {
            keep(&text);
            let kernel = Kernel::parse(&text).inspect_err(|cause| eprintln!("simulator: {cause}"));
            give(module, Some(Box::new(Module(kernel.or(Err(Failure::InvalidPtx))?.into()))))
        })
    }
    cuModuleGetFunction(function: &mut usize, module: usize, _name: usize) { give(function, module) }
    cuModuleUnload(_module: Box<Module>) { in_context(|_| Ok(())) }
    cuFuncGetAttribute(bytes: &mut i32, _local_size: i32, kernel: &Module) {
        let spills = setting("longest").is_some_and(|most: usize| kernel.0.code.len() > most);
        give(bytes, if spills { 400 } else { 0 })
    }
    cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: &mut i32, _kernel: usize, _threads: i32, _shared: usize) {
        give(blocks, 1)
    }
    cuLaunchKernel(
        kernel: &Module, blocks: u32, _y: u32, _z: u32, threads: u32, _ty: u32, _tz: u32,
        _shared: u32, stream: usize, pointers: *const &u64, _extra: usize
    ) {
        // SAFETY: the caller gives a pointer for each parameter, and lifegrid's are all to 64 bits.
        let pointers = unsafe { std::slice::from_raw_parts(pointers, kernel.0.parameters.len()) };
        let arguments = pointers.iter().map(|argument| **argument).collect();
        let work = Work::Launch { kernel: kernel.0.clone(), blocks, threads, arguments };
        in_context(|device| if blocks == 0 { Err(Failure::InvalidValue) } else { device.queue(stream, work) })
    }
}
