//! The choice of vector instructions, made at run time.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::vector::Vector;
use crate::error::{Error, Result, quote};

/// Work written once for every kind of vector.
pub(crate) trait Job {
    type Output;

    /// Implementations are `#[inline(always)]`, as is all that they call with vectors: only code
    /// inlined into a back end's entry point is compiled with its instructions.
    fn run<V: Vector>(self, zero: V) -> Self::Output;
}

/// A set of vector instructions that this CPU has. Results are the same on all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backend(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Sse2,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "aarch64")]
    Neon,
    /// The logic of AVX2 and of AVX-512 on plain arrays, for machines that lack them.
    #[cfg(test)]
    Array4,
    #[cfg(test)]
    Array8,
}

impl Backend {
    /// The back ends that this CPU can run, narrowest first.
    pub fn available() -> Vec<Self> {
        let kinds = [
            (Kind::Scalar, true),
            #[cfg(target_arch = "x86_64")]
            (Kind::Sse2, true),
            #[cfg(target_arch = "x86_64")]
            (Kind::Avx2, is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt")),
            #[cfg(target_arch = "x86_64")]
            (
                Kind::Avx512,
                is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512bw")
                    && is_x86_feature_detected!("popcnt"),
            ),
            #[cfg(target_arch = "aarch64")]
            (Kind::Neon, std::arch::is_aarch64_feature_detected!("neon")),
        ];
        kinds.into_iter().filter_map(|(kind, present)| present.then_some(Self(kind))).collect()
    }

    /// Those that this CPU can run, and stand-ins for the wide ones.
    #[cfg(test)]
    pub(crate) fn testable() -> Vec<Self> {
        [Self::available(), vec![Self(Kind::Array4), Self(Kind::Array8)]].concat()
    }

    /// The name, the words in a vector, and whether it has three-input logic.
    fn traits(self) -> (&'static str, usize, bool) {
        match self.0 {
            Kind::Scalar => ("scalar", 1, false),
            #[cfg(target_arch = "x86_64")]
            Kind::Sse2 => ("sse2", 2, false),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => ("avx2", 4, false),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => ("avx512", 8, true),
            #[cfg(target_arch = "aarch64")]
            Kind::Neon => ("neon", 2, false),
            #[cfg(test)]
            Kind::Array4 => ("array4", 4, false),
            #[cfg(test)]
            Kind::Array8 => ("array8", 8, true),
        }
    }

    pub(crate) fn words(self) -> usize {
        self.traits().1
    }

    pub(crate) fn is_ternary(self) -> bool {
        self.traits().2
    }

    #[inline]
    pub(crate) fn run<J: Job>(self, job: J) -> J::Output {
        match self.0 {
            Kind::Scalar => super::scalar::run_scalar(job),
            // SAFETY: every x86-64 CPU has SSE2.
            #[cfg(target_arch = "x86_64")]
            Kind::Sse2 => unsafe { super::x86::run_sse2(job) },
            // SAFETY: only `available` makes this value, after detecting the instructions.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => unsafe { super::x86::run_avx2(job) },
            // SAFETY: only `available` makes this value, after detecting the instructions.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => unsafe { super::x86::run_avx512(job) },
            // SAFETY: only `available` makes this value, after detecting the instructions.
            #[cfg(target_arch = "aarch64")]
            Kind::Neon => unsafe { super::arm::run_neon(job) },
            #[cfg(test)]
            Kind::Array4 => super::arrays::run::<4, J>(job),
            #[cfg(test)]
            Kind::Array8 => super::arrays::run::<8, J>(job),
        }
    }
}

impl Default for Backend {
    /// The widest that this CPU can run.
    fn default() -> Self {
        Self::available().pop().unwrap_or(Self(Kind::Scalar))
    }
}

impl Display for Backend {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.traits().0)
    }
}

impl FromStr for Backend {
    type Err = Error;

    /// `auto`, or the name of an available back end.
    fn from_str(text: &str) -> Result<Self> {
        let name = text.to_ascii_lowercase().replace('-', "");
        if name == "auto" {
            return Ok(Self::default());
        }
        let available = Self::available();
        available.iter().copied().find(|backend| backend.traits().0 == name).ok_or_else(|| {
            let names: Vec<_> = available.iter().map(Self::to_string).collect();
            let (text, names) = (quote(text), names.join(", "));
            Error::invalid(format!("this CPU has no back end {text}; choose from auto, {names}"))
        })
    }
}
