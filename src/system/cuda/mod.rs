//! NVIDIA's driver, which is loaded when a GPU is first asked for.
//!
//! This uses cudarc's plain bindings, since its own types panic on some failures and cannot be
//! dropped in a forked child. All of the calls have been in the driver since CUDA 11.

mod objects;
mod stream;

use std::ffi::{CStr, c_int};
use std::fmt::Display;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use cudarc::driver::sys::{self, CUdevice_attribute, CUresult};

use self::objects::BLOCK_THREADS;
pub(crate) use self::objects::{Buffer, Function};
pub(crate) use self::stream::Stream;
use super::{PerProcess, Process};
use crate::error::{Error, ErrorKind, Result};

/// CUDA 11.0 is the first to compile PTX 7.0.
const OLDEST_DRIVER: c_int = 11_000;
const OLDEST_CAPABILITY: c_int = 6;

/// A GPU, with the context that it has in this process. That is never released, since making it is slow.
pub(crate) struct Device {
    pub name: String,
    pub processors: u64,
    /// The number of visible GPUs, this one included.
    pub siblings: usize,
    ordinal: c_int,
    context: usize,
    owner: Process,
}

pub(crate) fn failure(cause: impl Display) -> Error {
    Error::new(ErrorKind::Gpu, cause)
}

fn forked() -> Error {
    failure(
        "a forked child cannot use the GPU once its parent has; spawn the child, or fork before that",
    )
}

fn check(status: CUresult) -> Result<()> {
    use CUresult::*;
    let cause = match status {
        CUDA_SUCCESS => return Ok(()),
        CUDA_ERROR_NOT_INITIALIZED => {
            "NVIDIA's driver cannot start, as happens in a forked child whose parent has used it"
        }
        CUDA_ERROR_NO_DEVICE => {
            "NVIDIA's driver finds no GPU, or CUDA_VISIBLE_DEVICES hides them all"
        }
        CUDA_ERROR_STUB_LIBRARY => {
            "the libcuda.so that was found is a stub, and not NVIDIA's driver"
        }
        CUDA_ERROR_SYSTEM_DRIVER_MISMATCH => {
            "NVIDIA's library and its kernel module differ in version, as they do between an \
             update and a restart"
        }
        CUDA_ERROR_OUT_OF_MEMORY => "the GPU has too little free memory",
        _ => return Err(failure(format!("NVIDIA's driver reports {status:?}"))),
    };
    Err(failure(cause))
}

/// The number that a call of the driver writes.
fn number(call: impl FnOnce(*mut c_int) -> CUresult) -> Result<c_int> {
    let mut value = 0;
    check(call(&raw mut value)).map(|()| value)
}

impl Device {
    /// The visible GPU of this `index`, counted round again if there are fewer.
    pub fn open(index: usize) -> Result<Arc<Self>> {
        /// This process or an ancestor has started the driver.
        static IS_STARTED: AtomicBool = AtomicBool::new(false);
        /// The number of GPUs, once this process has counted them, and those that are open.
        static OPEN: PerProcess<Mutex<(usize, Vec<Arc<Device>>)>> = PerProcess::new(Mutex::default);
        let (count, open) = &mut *OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if *count == 0 {
            if IS_STARTED.load(Relaxed) {
                return Err(forked());
            }
            *count = start_driver()?;
            IS_STARTED.store(true, Relaxed);
        }
        let ordinal = (index % *count) as c_int;
        if let Some(device) = open.iter().find(|device| device.ordinal == ordinal) {
            return Ok(device.clone());
        }
        let device = Arc::new(Self::new(ordinal, *count)?);
        open.push(device.clone());
        Ok(device)
    }

    fn new(ordinal: c_int, siblings: usize) -> Result<Self> {
        use CUdevice_attribute::*;
        let mut name = [0u8; 256];
        let mut context = std::ptr::null_mut();
        // SAFETY: the driver has started, and each pointer is to as much room as its call writes.
        unsafe {
            let device = number(|device| sys::cuDeviceGet(device, ordinal))?;
            let attribute = |which| number(|it| sys::cuDeviceGetAttribute(it, which, device));
            check(sys::cuDeviceGetName(name.as_mut_ptr().cast(), 255, device))?;
            let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
            let capability = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
            if capability < OLDEST_CAPABILITY {
                return Err(failure(format!(
                    "the GPU, {name}, is too old: its compute capability is {capability}, and \
                     {OLDEST_CAPABILITY} is needed"
                )));
            }
            let processors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?.max(1) as u64;
            check(sys::cuDevicePrimaryCtxRetain(&raw mut context, device))?;
            let context = context as usize;
            Ok(Self {
                name: name.into(),
                processors,
                siblings,
                ordinal,
                context,
                owner: Process::this(),
            })
        }
    }

    /// Makes a `call` in this device's context, and leaves the thread's own as it was.
    fn call(&self, call: impl FnOnce() -> CUresult) -> Result<()> {
        if !self.owner.is_this() {
            return Err(forked());
        }
        // SAFETY: the context is this process's, and is never released.
        check(unsafe { sys::cuCtxPushCurrent_v2(self.context as _) })?;
        let status = call();
        let mut popped = std::ptr::null_mut();
        // SAFETY: the pointer is to room for a context.
        let popping = unsafe { sys::cuCtxPopCurrent_v2(&raw mut popped) };
        check(status).and(check(popping))
    }

    pub fn free_bytes(&self) -> Result<u64> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: both pointers are to room for a size.
        self.call(|| unsafe { sys::cuMemGetInfo_v2(&raw mut free, &raw mut total) })?;
        Ok(free as u64)
    }
}

/// Returns the number of GPUs, which is not 0.
fn start_driver() -> Result<usize> {
    // SAFETY: this loads NVIDIA's library, as any program that uses a GPU does. Without it cudarc's
    // other calls would panic. The pointers are to room for a number.
    unsafe {
        if !sys::is_culib_present() {
            return Err(failure(
                "the GPU engine needs NVIDIA's driver, and no libcuda.so was found",
            ));
        }
        let version = number(|version| sys::cuDriverGetVersion(version))?;
        if version < OLDEST_DRIVER {
            let (major, minor) = (version / 1000, version % 1000 / 10);
            return Err(failure(format!(
                "NVIDIA's driver is too old: it has CUDA {major}.{minor}, and 11.0 is needed"
            )));
        }
        check(sys::cuInit(0))?;
        match number(|count| sys::cuDeviceGetCount(count))? {
            ..=0 => check(CUresult::CUDA_ERROR_NO_DEVICE).map(|()| 0),
            count => Ok(count as usize),
        }
    }
}
