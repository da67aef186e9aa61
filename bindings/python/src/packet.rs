//! One packet's arguments, checked and put where no other thread can change them.

use crate::buffer::{Draft, View};
use grain_128aead::{Grain128Aead, Nonce, TAG_LEN, Tag, batch};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

#[derive(Clone, Copy)]
pub enum Direction {
    Seal,
    Open,
}

pub struct Packet<'py> {
    nonce: Nonce,
    associated_data: Option<Bound<'py, PyBytes>>,
    /// The text, with room for the tag after it when sealing.
    output: Draft<'py>,
    /// The tag to check. There is none when sealing, or if the data was too short to have one.
    received: Option<Tag>,
}

impl<'py> Packet<'py> {
    pub fn new(
        direction: Direction,
        nonce: &Bound<'py, PyAny>,
        data: &Bound<'py, PyAny>,
        associated_data: &Bound<'py, PyAny>,
    ) -> PyResult<Self> {
        let mut copied_nonce = Nonce::default();
        copy_exactly(nonce, "nonce", &mut copied_nonce)?;
        let associated_data =
            (!associated_data.is_none()).then(|| immutable(associated_data)).transpose()?;
        let (output, received) = View::with(data, "data", |view| match direction {
            Direction::Seal => Ok((view.draft(view.len() + TAG_LEN)?, None)),
            Direction::Open => {
                let mut tag = Tag::default();
                let received = view.copy_last(&mut tag).map(|()| tag);
                Ok((view.draft(view.len().saturating_sub(TAG_LEN))?, received))
            }
        })?;
        Ok(Self { nonce: copied_nonce, associated_data, output, received })
    }

    /// The work that it takes, in bytes. Initialization costs about as much as 32 of them.
    pub fn len(&self) -> usize {
        32 + bytes(&self.associated_data).len() + self.output.len()
    }

    pub fn seal<'a>(&'a mut self, cipher: &'a Grain128Aead) -> batch::Seal<'a> {
        let (buffer, tag) =
            self.output.bytes().split_last_chunk_mut::<TAG_LEN>().expect("`new` left room");
        let associated_data = bytes(&self.associated_data);
        batch::Seal { cipher, nonce: &self.nonce, associated_data, buffer, tag: tag.into() }
    }

    pub fn open<'a>(&'a mut self, cipher: &'a Grain128Aead) -> Option<batch::Open<'a>> {
        let associated_data = bytes(&self.associated_data);
        let (buffer, tag) = (self.output.bytes(), self.received.as_ref()?);
        Some(batch::Open { cipher, nonce: &self.nonce, associated_data, buffer, tag })
    }

    pub fn publish(self) -> Bound<'py, PyBytes> {
        self.output.publish()
    }
}

/// Copies the argument called `name` to `target`, whose length it must have.
pub fn copy_exactly(object: &Bound<'_, PyAny>, name: &str, target: &mut [u8]) -> PyResult<()> {
    View::with(object, name, |view| {
        let (wanted, given) = (target.len(), view.len());
        view.copy_last(target).filter(|()| given == wanted).ok_or_else(|| {
            PyValueError::new_err(format!("{name} must be {wanted} bytes, not {given}"))
        })
    })
}

fn immutable<'py>(associated_data: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
    associated_data.cast_exact().cloned().or_else(|_| {
        View::with(associated_data, "associated_data", |view| Ok(view.draft(view.len())?.publish()))
    })
}

fn bytes<'a>(associated_data: &'a Option<Bound<'_, PyBytes>>) -> &'a [u8] {
    associated_data.as_ref().map_or(&[], PyBytesMethods::as_bytes)
}
