//! Memory and compiled kernels on a device. Each is freed when it is dropped, unless the device has
//! failed or this is a forked child.

use std::ffi::CString;
use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUfunction_attribute};

use super::{Device, failure};
use crate::error::Result;

/// The threads in a block of any launch.
pub(super) const BLOCK_THREADS: u64 = 128;

pub(crate) struct Buffer {
    device: Arc<Device>,
    address: u64,
    bytes: u64,
}

impl Buffer {
    /// Its bytes may be anything.
    pub fn new(device: &Arc<Device>, bytes: u64) -> Result<Self> {
        let mut address = 0;
        // SAFETY: the pointer is to room for an address.
        device.call(|| unsafe { sys::cuMemAlloc_v2(&raw mut address, bytes as usize) })?;
        Ok(Self { device: device.clone(), address, bytes })
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The address of `length` bytes that start at `offset`.
    pub fn address(&self, offset: u64, length: u64) -> u64 {
        assert!(offset + length <= self.bytes, "the bytes are within the buffer");
        self.address + offset
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: it is this buffer's own allocation.
        drop(self.device.call(|| unsafe { sys::cuMemFree_v2(self.address) }));
    }
}

pub(crate) struct Function {
    device: Arc<Device>,
    module: usize,
    pub(super) handle: usize,
}

impl Function {
    /// Compiles the entry `kernel` of some PTX. The driver keeps the result on disk for next time.
    pub fn compile(device: &Arc<Device>, text: String) -> Result<Self> {
        let text = CString::new(text).map_err(failure)?;
        let mut module = null_mut();
        // SAFETY: the text ends in a NUL, and the pointer is to room for a handle.
        device.call(|| unsafe { sys::cuModuleLoadData(&raw mut module, text.as_ptr().cast()) })?;
        let mut function = Self { device: device.clone(), module: module as usize, handle: 0 };
        let mut handle = null_mut();
        let name = c"kernel".as_ptr();
        // SAFETY: likewise, and the module is loaded.
        device.call(|| unsafe { sys::cuModuleGetFunction(&raw mut handle, module, name) })?;
        function.handle = handle as usize;
        Ok(function)
    }

    /// The bytes of each thread's values that do not fit in registers.
    pub fn spilt_bytes(&self) -> Result<u64> {
        let mut bytes = 0;
        let local = CUfunction_attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
        let handle = self.handle as _;
        // SAFETY: the function is loaded, and the pointer is to room for a number.
        self.device.call(|| unsafe { sys::cuFuncGetAttribute(&raw mut bytes, local, handle) })?;
        Ok(bytes as u64)
    }

    /// How many of its threads the device runs at once.
    pub fn resident_threads(&self) -> Result<u64> {
        let mut blocks = 0;
        // SAFETY: the function is loaded, and the pointer is to room for a number.
        self.device.call(|| unsafe {
            let count = sys::cuOccupancyMaxActiveBlocksPerMultiprocessor;
            count(&raw mut blocks, self.handle as _, BLOCK_THREADS as _, 0)
        })?;
        Ok(blocks.max(1) as u64 * BLOCK_THREADS * self.device.processors)
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        // SAFETY: it is this function's own module.
        drop(self.device.call(|| unsafe { sys::cuModuleUnload(self.module as _) }));
    }
}
