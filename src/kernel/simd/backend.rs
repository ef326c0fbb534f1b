//! The choice of vector instructions, made at run time.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::vector::Vector;
use crate::error::{Error, Result, quote};
use crate::system::PerProcess;

/// The environment variable that names the widest back end to use.
const CAP_VARIABLE: &str = "LIFEGRID_MAX_BACKEND";

/// What [`Backend::available`] returns. It always starts with the scalar back end.
static AVAILABLE: PerProcess<Vec<Backend>> = PerProcess::new(|| {
    let cap = std::env::var(CAP_VARIABLE).unwrap_or_default();
    apply_cap(Backend::detect(), &cap)
});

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
    ///
    /// The environment variable `LIFEGRID_MAX_BACKEND` makes the CPU look narrower than it is,
    /// which is useful for testing. Set to `scalar`, `sse2`, `neon`, `avx2` or `avx512`, in any
    /// case, it hides every wider back end from this list, from [`default`](Self::default) and from
    /// parsing. A name that is not among this CPU's back ends hides nothing. The variable is read
    /// once, when a back end is first needed.
    pub fn available() -> Vec<Self> {
        AVAILABLE.clone()
    }

    /// Every back end that this CPU has the instructions for, narrowest first.
    fn detect() -> Vec<Self> {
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

    /// The available back ends, and plain-array stand-ins for the wide ones.
    #[cfg(test)]
    pub(crate) fn testable() -> Vec<Self> {
        [Self::available(), vec![Self(Kind::Array4), Self(Kind::Array8)]].concat()
    }

    /// The name, the words in a vector, and whether it has three-input logic.
    fn properties(self) -> (&'static str, usize, bool) {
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

    fn name(self) -> &'static str {
        self.properties().0
    }

    pub(crate) fn words(self) -> usize {
        self.properties().1
    }

    pub(crate) fn is_ternary(self) -> bool {
        self.properties().2
    }

    /// False for the stand-ins of tests, whose instructions the CPU may lack.
    pub(in crate::kernel) fn is_native(self) -> bool {
        !self.name().starts_with("array")
    }

    #[inline]
    pub(crate) fn run<J: Job>(self, job: J) -> J::Output {
        match self.0 {
            Kind::Scalar => super::scalar::run_scalar(job),
            // SAFETY: every x86-64 CPU has SSE2.
            #[cfg(target_arch = "x86_64")]
            Kind::Sse2 => unsafe { super::x86::run_sse2(job) },
            // SAFETY: only `detect` makes this value, after detecting the instructions.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => unsafe { super::x86::run_avx2(job) },
            // SAFETY: only `detect` makes this value, after detecting the instructions.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => unsafe { super::x86::run_avx512(job) },
            // SAFETY: only `detect` makes this value, after detecting the instructions.
            #[cfg(target_arch = "aarch64")]
            Kind::Neon => unsafe { super::arm::run_neon(job) },
            #[cfg(test)]
            Kind::Array4 => super::arrays::run::<4, J>(job),
            #[cfg(test)]
            Kind::Array8 => super::arrays::run::<8, J>(job),
        }
    }
}

/// Drops the back ends that are wider than the one named `cap`, if that is among them.
fn apply_cap(mut backends: Vec<Backend>, cap: &str) -> Vec<Backend> {
    if let Some(widest) = find_by_name(&backends, cap) {
        backends.retain(|backend| backend.words() <= widest.words());
    }
    backends
}

/// Ignores case and hyphens, so that `AVX-512` finds `avx512`.
fn find_by_name(backends: &[Backend], name: &str) -> Option<Backend> {
    let name = name.replace('-', "");
    backends.iter().copied().find(|backend| backend.name().eq_ignore_ascii_case(&name))
}

impl Default for Backend {
    /// The widest of those [available](Self::available).
    fn default() -> Self {
        AVAILABLE.last().copied().unwrap_or(Self(Kind::Scalar))
    }
}

impl Display for Backend {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl FromStr for Backend {
    type Err = Error;

    /// `auto`, or the name of an available back end.
    fn from_str(text: &str) -> Result<Self> {
        if text.eq_ignore_ascii_case("auto") {
            return Ok(Self::default());
        }
        if let Some(backend) = find_by_name(&AVAILABLE, text) {
            return Ok(backend);
        }
        let cause = if find_by_name(&Self::detect(), text).is_some() {
            format!("{CAP_VARIABLE} hides the back end {}", quote(text))
        } else {
            format!("this CPU has no back end {}", quote(text))
        };
        let names: Vec<_> = AVAILABLE.iter().map(|backend| backend.name()).collect();
        Err(Error::invalid(format!("{cause}; choose from auto, {}", names.join(", "))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// These exist on every CPU.
    const BACKENDS: [Backend; 3] =
        [Backend(Kind::Scalar), Backend(Kind::Array4), Backend(Kind::Array8)];

    #[test]
    fn a_cap_hides_the_wider_back_ends() {
        for (cap, kept) in
            [("scalar", 1), ("SCALAR", 1), ("array4", 2), ("Array-4", 2), ("array8", 3)]
        {
            assert_eq!(apply_cap(BACKENDS.to_vec(), cap), BACKENDS[..kept], "{cap}");
        }
    }

    #[test]
    fn a_cap_that_the_cpu_lacks_hides_nothing() {
        for cap in ["", "auto", "sse2", "neon", "array", "nonsense"] {
            assert_eq!(apply_cap(BACKENDS.to_vec(), cap), BACKENDS, "{cap}");
        }
    }

    #[test]
    fn each_real_back_end_is_the_widest_under_its_own_cap() {
        let detected = Backend::detect();
        for (index, backend) in detected.iter().enumerate() {
            assert_eq!(apply_cap(detected.clone(), backend.name()), detected[..=index]);
        }
    }

    #[test]
    fn only_available_back_ends_are_chosen() {
        let available = Backend::available();
        assert_eq!(available.last(), Some(&Backend::default()));
        for backend in Backend::detect() {
            let expected = available.contains(&backend).then_some(backend);
            assert_eq!(backend.name().parse().ok(), expected);
        }
    }
}
