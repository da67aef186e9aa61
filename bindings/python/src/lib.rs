//! Grain-128AEADv2 for Python. `grain128aead.pyi` has the types.

mod buffer;
mod packet;

use grain_128aead::{AeadInOut, Backend, Key, KeyInit, batch};
use packet::{Direction, Packet, copy_exactly};
use pyo3::exceptions::{PyException, PyTypeError};
use pyo3::marker::Ungil;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::{hint::black_box, iter::zip};
use zeroize::Zeroizing;

/// Grain-128AEADv2 authenticated encryption.
#[pymodule]
mod grain128aead {
    #[pymodule_export]
    use super::{Grain128Aead, InvalidTag, backend, decrypt_many, encrypt_many};
}

pyo3::create_exception!(
    grain128aead,
    InvalidTag,
    PyException,
    "The data is forged or damaged, or the key, nonce or associated data is wrong."
);

/// Grain-128AEADv2 under a key of 16 bytes. Threads may share it.
#[pyclass(frozen, module = "grain128aead")]
struct Grain128Aead(grain_128aead::Grain128Aead);

#[pymethods]
impl Grain128Aead {
    #[new]
    fn new(key: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut copy = Zeroizing::new([0; size_of::<Key>()]);
        copy_exactly(key, "key", &mut *copy)?;
        Ok(Self(KeyInit::new((&*copy).into())))
    }

    /// Returns a new key from the operating system's random generator.
    #[staticmethod]
    fn generate_key(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        py.import("os")?.call_method1("urandom", (size_of::<Key>(),))
    }

    /// Returns the ciphertext followed by its 8-byte tag.
    ///
    /// The nonce is 12 bytes and must never repeat under one key. associated_data is authenticated
    /// but not encrypted, and may be None.
    fn encrypt<'py>(
        &self,
        nonce: &Bound<'py, PyAny>,
        data: &Bound<'py, PyAny>,
        associated_data: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let mut packet = Packet::new(Direction::Seal, nonce, data, associated_data)?;
        let len = packet.len();
        let batch::Seal { cipher, nonce, associated_data, buffer, tag } = packet.seal(&self.0);
        *tag = run(data.py(), len, || {
            cipher.encrypt_inout_detached(nonce, associated_data, buffer.into())
        })
        .expect("no message is too long");
        Ok(packet.publish())
    }

    /// Returns the plaintext, or raises InvalidTag.
    fn decrypt<'py>(
        &self,
        nonce: &Bound<'py, PyAny>,
        data: &Bound<'py, PyAny>,
        associated_data: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let mut packet = Packet::new(Direction::Open, nonce, data, associated_data)?;
        let len = packet.len();
        let batch::Open { cipher, nonce, associated_data, buffer, tag } =
            packet.open(&self.0).ok_or_else(|| InvalidTag::new_err(()))?;
        run(data.py(), len, || {
            cipher.decrypt_inout_detached(nonce, associated_data, buffer.into(), tag)
        })
        .map_err(|_| InvalidTag::new_err(()))?;
        Ok(packet.publish())
    }
}

/// Encrypts each (cipher, nonce, data, associated_data), and returns the results in order.
#[pyfunction]
fn encrypt_many<'py>(packets: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyBytes>>> {
    let py = packets.py();
    let (mut packets, len) = gather(Direction::Seal, packets)?;
    let jobs: Vec<_> =
        packets.iter_mut().map(|(cipher, packet)| packet.seal(&cipher.get().0)).collect();
    run(py, len, || batch::seal(jobs));
    Ok(packets.into_iter().map(|(_, packet)| packet.publish()).collect())
}

/// Decrypts each (cipher, nonce, data, associated_data), and returns the results in order: the
/// plaintext, or None where decrypt would raise InvalidTag.
#[pyfunction]
fn decrypt_many<'py>(packets: &Bound<'py, PyAny>) -> PyResult<Vec<Option<Bound<'py, PyBytes>>>> {
    let py = packets.py();
    let (mut packets, len) = gather(Direction::Open, packets)?;
    let mut accepted = vec![false; packets.len()];
    let (jobs, mut verdicts): (Vec<_>, Vec<_>) = zip(&mut packets, &mut accepted)
        .filter_map(|((cipher, packet), accepted)| Some((packet.open(&cipher.get().0)?, accepted)))
        .unzip();
    run(py, len, || batch::open(jobs, |index, verdict| *verdicts[index] = verdict.is_ok()));
    Ok(zip(packets, accepted)
        .map(|((_, packet), accepted)| accepted.then(|| packet.publish()))
        .collect())
}

/// Names the code that runs the cipher on this CPU, such as "avx2".
#[pyfunction]
fn backend() -> String {
    Backend::current().to_string()
}

type Keyed<'py> = (Bound<'py, Grain128Aead>, Packet<'py>);

/// Checks every packet of a batch, and adds up their lengths.
fn gather<'py>(
    direction: Direction,
    packets: &Bound<'py, PyAny>,
) -> PyResult<(Vec<Keyed<'py>>, usize)> {
    let check = |item: Bound<'py, PyAny>| {
        let (cipher, nonce, data, associated_data) = item.extract().map_err(|_| {
            PyTypeError::new_err(
                "each packet must be a tuple (Grain128Aead, nonce, data, associated_data)",
            )
        })?;
        Ok((cipher, Packet::new(direction, &nonce, &data, &associated_data)?))
    };
    let (mut checked, mut len) = (Vec::new(), 0_usize);
    for item in packets.try_iter()? {
        let (cipher, packet) = check(item?).or_else(|error: PyErr| {
            error.add_note(packets.py(), format!("in packet {}", checked.len()))?;
            Err(error)
        })?;
        len = len.saturating_add(packet.len());
        checked.push((cipher, packet));
    }
    keep_heap(len);
    Ok((checked, len))
}

/// glibc returns the results' memory to the kernel after each batch, and faulting it in again can take
/// as long as the cipher. It stops once it has seen a larger block freed: see mallopt(3).
fn keep_heap(len: usize) {
    let mut untouched = Vec::<u8>::new();
    _ = untouched.try_reserve_exact(len.saturating_mul(2));
    black_box(untouched);
}

/// Does `work` on `len` bytes. Short work keeps the GIL, since winning it back can take milliseconds.
fn run<T: Ungil>(py: Python<'_>, len: usize, work: impl FnOnce() -> T + Ungil) -> T {
    if len < 4096 { work() } else { py.detach(work) }
}
