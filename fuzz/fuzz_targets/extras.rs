#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| grain_128aead_fuzz::extras(data));
