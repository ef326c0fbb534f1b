//! A queue of copies and launches, which the device works through while the host goes on.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use bytemuck::Pod;
use cudarc::driver::sys::{self, CUstream_flags};

use super::{BLOCK_THREADS, Buffer, Device, Function, failure};
use crate::error::{Remedy, Result, bytes};

/// It waits for its work when it is dropped, so it must be dropped before the buffers of that work.
pub(crate) struct Stream {
    device: Arc<Device>,
    handle: usize,
    /// The address and the words of host memory that is pinned, so that copies need not wait.
    staging: (usize, usize),
}

impl Stream {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let mut handle = null_mut();
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING as _;
        // SAFETY: the pointer is to room for a handle.
        device.call(|| unsafe { sys::cuStreamCreate(&raw mut handle, flags) })?;
        Ok(Self { device: device.clone(), handle: handle as usize, staging: (0, 0) })
    }

    /// Gives it a [`staging`](Self::staging) area of so many `words`, once.
    pub fn pin(&mut self, words: usize) -> Result<()> {
        assert!(self.staging.1 == 0 && words > 0);
        let mut address = null_mut();
        // SAFETY: the pointer is to room for an address.
        let pin = || unsafe { sys::cuMemHostAlloc(&raw mut address, 8 * words, 0) };
        if self.device.call(pin).is_err() {
            self.wait()?;
            let cause =
                format!("the GPU's driver cannot pin {} of memory", bytes(8 * words as u64));
            return Err(failure(cause).with_remedy(Remedy::LowerMemory));
        }
        // SAFETY: the driver has just given these bytes.
        unsafe { address.cast::<u64>().write_bytes(0, words) };
        self.staging = (address as usize, words);
        Ok(())
    }

    /// Waits for all that has been queued. Most failures of the device show only here.
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the stream exists.
        self.device.call(|| unsafe { sys::cuStreamSynchronize(self.handle as _) })
    }

    /// Waits, and returns the first `words` of the pinned memory.
    pub fn staging(&mut self, words: usize) -> Result<&mut [u64]> {
        let address = self.staged(words);
        self.wait()?;
        // SAFETY: the words are this stream's own. No copy is under way, and none can be queued
        // while they are borrowed.
        Ok(unsafe { std::slice::from_raw_parts_mut(address.cast(), words) })
    }

    fn staged(&self, words: usize) -> *mut c_void {
        assert!((1..=self.staging.1).contains(&words));
        self.staging.0 as _
    }

    /// Queues a copy of the first `words` of the pinned memory to the start of a `buffer`.
    pub fn send(&mut self, words: usize, buffer: &Buffer) -> Result<()> {
        let (from, to) = (self.staged(words), buffer.address(0, 8 * words as u64));
        let stream = self.handle as _;
        // SAFETY: both ranges have been checked, and the pinned one outlives the stream's work.
        self.device.call(|| unsafe { sys::cuMemcpyHtoDAsync_v2(to, from, 8 * words, stream) })
    }

    /// The reverse of [`send`](Self::send).
    pub fn receive(&mut self, words: usize, buffer: &Buffer) -> Result<()> {
        let (to, from) = (self.staged(words), buffer.address(0, 8 * words as u64));
        let stream = self.handle as _;
        // SAFETY: as in `send`.
        self.device.call(|| unsafe { sys::cuMemcpyDtoHAsync_v2(to, from, 8 * words, stream) })
    }

    /// Copies any `words` to a byte `offset` in a `buffer`, and waits.
    pub fn write(&self, words: &[u64], buffer: &Buffer, offset: u64) -> Result<()> {
        let bytes = size_of_val(words);
        let (from, to) = (words.as_ptr().cast(), buffer.address(offset, bytes as u64));
        let stream = self.handle as _;
        // SAFETY: both ranges have those bytes, and the copy has ended before this returns.
        self.device.call(|| unsafe { sys::cuMemcpyHtoDAsync_v2(to, from, bytes, stream) })?;
        self.wait()
    }

    /// The reverse of [`write`](Self::write).
    pub fn read(&self, values: &mut [impl Pod], buffer: &Buffer, offset: u64) -> Result<()> {
        let bytes = size_of_val(values);
        let (to, from) = (values.as_mut_ptr().cast(), buffer.address(offset, bytes as u64));
        let stream = self.handle as _;
        // SAFETY: as in `write`, and any bytes are values of the type.
        self.device.call(|| unsafe { sys::cuMemcpyDtoHAsync_v2(to, from, bytes, stream) })?;
        self.wait()
    }

    /// Queues the clearing of the first `bytes` of a `buffer`.
    pub fn clear(&self, buffer: &Buffer, bytes: u64) -> Result<()> {
        let address = buffer.address(0, bytes);
        // SAFETY: the range has been checked.
        self.device
            .call(|| unsafe { sys::cuMemsetD8Async(address, 0, bytes as _, self.handle as _) })
    }

    /// Queues a copy between two offsets of a `buffer`.
    pub fn copy(&self, buffer: &Buffer, from: u64, to: u64, bytes: u64) -> Result<()> {
        assert!(from.abs_diff(to) >= bytes);
        let (from, to) = (buffer.address(from, bytes), buffer.address(to, bytes));
        let stream = self.handle as _;
        // SAFETY: both ranges have been checked, and they do not overlap.
        self.device.call(|| unsafe { sys::cuMemcpyDtoDAsync_v2(to, from, bytes as _, stream) })
    }

    /// Queues at least so many `threads` of a `function`. It reads the low bits of each argument.
    ///
    /// # Safety
    ///
    /// There must be an argument for each of its parameters, and with them it must keep to buffers
    /// that outlive this stream.
    pub unsafe fn launch(
        &self,
        function: &Function,
        threads: u64,
        arguments: &[u64],
    ) -> Result<()> {
        let pointers = arguments.iter().map(|argument| std::ptr::from_ref(argument) as *mut c_void);
        let mut pointers: Vec<_> = pointers.collect();
        let blocks = threads.div_ceil(BLOCK_THREADS) as u32;
        // SAFETY: the driver only reads the arguments, and the caller answers for the rest.
        self.device.call(|| unsafe {
            let (function, stream) = (function.handle as _, self.handle as _);
            let (threads, arguments) = (BLOCK_THREADS as u32, pointers.as_mut_ptr());
            sys::cuLaunchKernel(
                function,
                blocks,
                1,
                1,
                threads,
                1,
                1,
                0,
                stream,
                arguments,
                null_mut(),
            )
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // After a failure it is not known that no copy still uses the pinned memory.
        if self.wait().is_ok() && self.staging.1 > 0 {
            // SAFETY: the memory is this stream's own, and its work has ended.
            drop(self.device.call(|| unsafe { sys::cuMemFreeHost(self.staging.0 as _) }));
        }
        // SAFETY: nothing uses the handle after this.
        drop(self.device.call(|| unsafe { sys::cuStreamDestroy_v2(self.handle as _) }));
    }
}
