//! The bodies of the fuzz targets. They live in a library so that the cipher is compiled once.

#[path = "../../tests/suite/case.rs"]
mod case;
#[path = "../../tests/suite/model.rs"]
mod model;
#[path = "../../tests/suite/packets.rs"]
mod packets;

mod calls;
mod extras;
mod input;
mod whole;

use grain_128aead::{Backend, V1, V2};
use input::Input;
use std::sync::Once;

/// Exports each target. The first byte of an input picks the version of the cipher.
macro_rules! targets {
    ($($name:ident: $module:ident::$body:ident,)*) => {$(
        pub fn $name(data: &[u8]) {
            check_backend();
            let mut input = Input::new(data);
            if input.flag() { $module::$body::<V1>(&mut input) } else { $module::$body::<V2>(&mut input) }
        }
    )*};
}

targets! {
    round_trip: whole::round_trip,
    hostile: whole::hostile,
    model: whole::against_the_model,
    batch: whole::batch,
    pieces: calls::pieces,
    extras: extras::extras,
}

/// A pinned back end that the CPU lacks would silently give way to `portable`.
fn check_backend() {
    static CHECKED: Once = Once::new();
    CHECKED.call_once(|| {
        if let Ok(expected) = std::env::var("GRAIN_EXPECTED_BACKEND") {
            assert_eq!(Backend::current().to_string(), expected);
        }
    });
}
