//! Which code ran. A pinned back end that the CPU lacks gives way to `portable`, so a run that means
//! to test one names it in `GRAIN_EXPECTED_BACKEND`.

use grain_128aead::Backend;

#[test]
fn the_expected_one_runs() {
    let current = Backend::current().to_string();
    match std::env::var("GRAIN_EXPECTED_BACKEND") {
        Ok(expected) => assert_eq!(current, expected),
        Err(_) => assert!(NAMES.contains(&(Backend::current(), &current))),
    }
}

#[test]
fn each_shows_the_name_that_pins_it() {
    for (backend, name) in NAMES {
        assert_eq!(backend.to_string(), name);
    }
}

const NAMES: [(Backend, &str); 5] = [
    (Backend::Avx512, "avx512"),
    (Backend::Avx2, "avx2"),
    (Backend::Neon, "neon"),
    (Backend::Portable, "portable"),
    (Backend::Compact, "compact"),
];
