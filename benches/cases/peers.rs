//! This crate and its peers, taking packets one by one from one buffer into another.

use super::{Direction, Packet, Subject, subject};
use grain_128aead::aead::array::Array;
use grain_128aead::aead::inout::InOutBuf;
use grain_128aead::{AeadInOut, Grain128Aead, KeyInit, TAG_LEN};
use libloading::Library;
use std::ffi::{c_int, c_ulonglong};
use std::hint::black_box;
use std::path::Path;
use std::{env, ptr};

/// Paths of shared libraries that export NIST's `crypto_aead_encrypt`, separated as in `PATH`.
const LIBRARIES: &str = "GRAIN_PEERS";

pub fn one_by_one(direction: Direction, packets: &[Packet]) -> Vec<Subject> {
    let mut subjects = vec![rust::<Grain128Aead>("grain-128aead", direction, packets)];
    subjects.extend(libraries(direction, packets));
    subjects.push(rust::<grain_128aeadv2::Grain128>("grain-128aeadv2", direction, packets));
    subjects.push(rust::<chacha20poly1305::ChaCha20Poly1305>(
        "chacha20poly1305",
        direction,
        packets,
    ));
    subjects
}

pub fn libraries(direction: Direction, packets: &[Packet]) -> Vec<Subject> {
    let paths = env::var_os(LIBRARIES);
    paths
        .iter()
        .flat_map(env::split_paths)
        .filter_map(|path| nist(&path, direction, packets))
        .collect()
}

pub fn rust<A: AeadInOut + KeyInit + 'static>(
    name: &str,
    direction: Direction,
    packets: &[Packet],
) -> Subject {
    let prepare = |packet: &Packet| {
        let cipher = A::new(&Array::from_fn(|index| packet.key[index % packet.key.len()]));
        let nonce = Array::try_from(&packet.nonce[..]).unwrap();
        let mut output = packet.message.clone();
        let tag =
            cipher.encrypt_inout_detached(&nonce, &packet.associated, output.as_mut_slice().into());
        let input = if direction == Direction::Seal { &packet.message } else { &output }.clone();
        (cipher, nonce, packet.associated.clone(), input, output, tag.unwrap())
    };
    let mut jobs: Vec<_> = packets.iter().map(prepare).collect();
    subject(name, move || {
        for (cipher, nonce, associated, input, output, tag) in black_box(&mut jobs) {
            let buffer = InOutBuf::new(input, output).unwrap();
            match direction {
                Direction::Seal => {
                    *tag = cipher.encrypt_inout_detached(nonce, associated, buffer).unwrap()
                }
                Direction::Open => {
                    cipher.decrypt_inout_detached(nonce, associated, buffer, tag).unwrap()
                }
            }
        }
    })
}

type Bytes = *const u8;
type Length = c_ulonglong;
type Encrypt = unsafe extern "C" fn(
    *mut u8,
    *mut Length,
    Bytes,
    Length,
    Bytes,
    Length,
    Bytes,
    Bytes,
    Bytes,
) -> c_int;
type Decrypt = unsafe extern "C" fn(
    *mut u8,
    *mut Length,
    *mut u8,
    Bytes,
    Length,
    Bytes,
    Length,
    Bytes,
    Bytes,
) -> c_int;

/// A library with NIST's interface. It is left out, with a notice, where its output differs.
#[allow(unsafe_code, reason = "calls the library under test")]
fn nist(path: &Path, direction: Direction, packets: &[Packet]) -> Option<Subject> {
    let name = path.file_stem()?.to_string_lossy();
    // SAFETY: whoever names a library vouches for it, and for its having NIST's signatures.
    let (library, encrypt, decrypt) = unsafe {
        let library = Library::new(path).unwrap_or_else(|error| panic!("{LIBRARIES}: {error}"));
        let encrypt = *library
            .get::<Encrypt>(b"crypto_aead_encrypt")
            .unwrap_or_else(|error| panic!("{LIBRARIES}: {error}"));
        let decrypt = library.get::<Decrypt>(b"crypto_aead_decrypt").ok().map(|symbol| *symbol);
        (library, encrypt, decrypt)
    };
    let decrypt = if direction == Direction::Open { Some(decrypt?) } else { None };

    let call = move |(packet, input, output): &mut (Packet, Vec<u8>, Vec<u8>)| {
        let _keep_loaded = &library;
        let (to, from, from_len) = (output.as_mut_ptr(), input.as_ptr(), input.len() as Length);
        let (associated, associated_len) =
            (packet.associated.as_ptr(), packet.associated.len() as Length);
        let (key, nonce, none, mut written) =
            (packet.key.as_ptr(), packet.nonce.as_ptr(), ptr::null_mut(), 0);
        // SAFETY: each pointer covers its length, and the output has room for the input and a tag.
        let status = unsafe {
            match decrypt {
                None => encrypt(
                    to,
                    &mut written,
                    from,
                    from_len,
                    associated,
                    associated_len,
                    none,
                    nonce,
                    key,
                ),
                Some(decrypt) => decrypt(
                    to,
                    &mut written,
                    none,
                    from,
                    from_len,
                    associated,
                    associated_len,
                    nonce,
                    key,
                ),
            }
        };
        (status == 0).then_some(written as usize)
    };

    let mut jobs = Vec::new();
    for packet in packets {
        let (input, expected) = match direction {
            Direction::Seal => (packet.message.clone(), packet.sealed()),
            Direction::Open => (packet.sealed(), packet.message.clone()),
        };
        let output = vec![0; input.len() + TAG_LEN];
        let mut job = (packet.clone(), input, output);
        if call(&mut job).and_then(|written| job.2.get(..written)) != Some(&expected) {
            let (associated, message) = (packet.associated.len(), packet.message.len());
            eprintln!("{name} is not timed at {associated}/{message}: its output differs");
            return None;
        }
        jobs.push(job);
    }
    Some(subject(&name, move || black_box(&mut jobs).iter_mut().for_each(|job| _ = call(job))))
}
