//! One packet of a batch, whichever way it is going.

use crate::session::{self, Keying};
use crate::{GrainError, Tag};

pub struct Job<'a> {
    pub keying: Keying<'a>,
    pub associated_data: &'a [u8],
    pub text: &'a mut [u8],
    pub goal: Goal<'a>,
}

pub enum Goal<'a> {
    Seal(&'a mut Tag),
    /// The received tag, and the verdict on it: a refusal until the job has run.
    Open(&'a Tag, Result<(), GrainError>),
}

impl Job<'_> {
    #[inline]
    pub fn run_alone(&mut self) {
        match &mut self.goal {
            Goal::Seal(tag) => **tag = session::seal(self.keying, self.associated_data, self.text),
            Goal::Open(tag, verdict) => {
                *verdict = session::open(self.keying, self.associated_data, self.text, tag)
            }
        }
    }
}
