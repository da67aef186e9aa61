//! One packet of a batch, whichever way it is going.

use crate::Tag;
use crate::session::{self, Keying};

pub struct Job<'a> {
    pub keying: Keying<'a>,
    pub associated_data: &'a [u8],
    pub text: &'a mut [u8],
    pub goal: Goal<'a>,
}

pub enum Goal<'a> {
    Seal(&'a mut Tag),
    /// The received tag. A job that has run and still has this goal was refused.
    Open(&'a Tag),
    Opened,
}

impl Job<'_> {
    #[inline]
    pub fn run_alone(&mut self) {
        match &mut self.goal {
            Goal::Seal(tag) => **tag = session::seal(self.keying, self.associated_data, self.text),
            Goal::Open(tag) => {
                if session::open(self.keying, self.associated_data, self.text, tag).is_ok() {
                    self.goal = Goal::Opened;
                }
            }
            Goal::Opened => {}
        }
    }
}
