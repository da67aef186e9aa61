//! The instruction sets, their detection and the one dispatch. All of the crate's `unsafe` is in
//! this folder.

#![cfg_attr(any(x86, neon), allow(unsafe_code))]

#[cfg(wide)]
use crate::engine::isa::{Isa, Task};
use core::fmt;

/// Implements the operators of a vector type. Its values exist only where its instructions do.
#[cfg(any(x86, neon))]
macro_rules! operators {
    ($vector:ident: $($operator:ident::$method:ident($left:ident, $right:ident: $operand:ty) $body:block)*) => {$(
        impl core::ops::$operator<$operand> for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $right: $operand) -> Self {
                let $left = self.0;
                Self($body)
            }
        }
    )*};
}

#[cfg(avx2)]
mod avx2;
#[cfg(avx512)]
mod avx512;
#[cfg(neon)]
mod neon;
#[cfg(wide)]
mod portable;
#[cfg(any(x86, neon))]
mod product;
#[cfg(x86)]
mod x86;

#[cfg(wide)]
pub use portable::Portable;

/// The code that runs the cipher.
///
/// The fastest one that the CPU supports is chosen at run time. To pin one, build with
/// `RUSTFLAGS='--cfg grain_backend="avx2"'`, or with another of the names below. A pinned back end
/// that the CPU turns out to lack gives way to `portable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// `avx512`: x86-64 with AVX-512 (F, BW, VL, VBMI, VBMI2), GFNI, VPCLMULQDQ and BMI2.
    Avx512,
    /// `avx2`: x86-64 with AVX2, BMI2 and PCLMULQDQ.
    Avx2,
    /// `neon`: AArch64 with NEON and PMULL.
    Neon,
    /// `portable`: safe Rust on 64-bit words, for any other 64-bit CPU.
    Portable,
    /// `compact`: one word at a time with no buffers, for 8-, 16- and 32-bit cores.
    Compact,
}

impl Backend {
    /// The back end that this process uses.
    ///
    /// ```
    /// println!("Grain runs on {}", grain_128aead::Backend::current());
    /// ```
    pub fn current() -> Self {
        #[cfg(wide)]
        return inspect().0;
        #[cfg(not(wide))]
        Self::Compact
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
            Self::Neon => "neon",
            Self::Portable => "portable",
            Self::Compact => "compact",
        })
    }
}

/// Runs `task` on the best instruction set that is built in and that the CPU has.
#[cfg(wide)]
#[inline(always)]
pub fn dispatch<T: Task>(task: T) -> T::Output {
    #[cfg(avx512)]
    if let Some(isa) = avx512::Avx512::detect() {
        return isa.enter(task);
    }
    #[cfg(avx2)]
    if let Some(isa) = avx2::Avx2::detect() {
        return isa.enter(task);
    }
    #[cfg(neon)]
    if let Some(isa) = neon::Neon::detect() {
        return isa.enter(task);
    }
    Portable.enter(task)
}

/// The back end that [`dispatch`] picks, and its [`Isa::FEWEST_LANES`].
#[cfg(wide)]
pub fn inspect() -> (Backend, usize) {
    struct Inspect;

    impl Task for Inspect {
        type Output = (Backend, usize);

        #[inline(always)]
        fn run<I: Isa>(self, _: I) -> Self::Output {
            (I::BACKEND, I::FEWEST_LANES)
        }
    }
    dispatch(Inspect)
}
