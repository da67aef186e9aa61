//! Turns the fuzzer's bytes into arguments. Every input is valid, and a short one can ask for much.

use crate::case::{Case, Modelled};
use libfuzzer_sys::arbitrary::{Arbitrary, Unstructured};

pub struct Input<'a>(Unstructured<'a>);

impl<'a> Input<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        Self(Unstructured::new(data))
    }

    /// Once the bytes have run out, values are zero or empty.
    pub fn any<T: Arbitrary<'a>>(&mut self) -> T {
        self.0.arbitrary().unwrap()
    }

    pub fn flag(&mut self) -> bool {
        self.any()
    }

    pub fn up_to(&mut self, most: usize) -> usize {
        self.0.int_in_range(0..=most).unwrap()
    }

    /// From 1 to `most` values, ending early with the bytes.
    pub fn list<T>(&mut self, most: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = vec![item(self)];
        while items.len() < most && !self.0.is_empty() {
            items.push(item(self));
        }
        items
    }

    /// The associated data and the message each repeat a pattern, or are noise if it is empty.
    pub fn case<V: Modelled>(&mut self, longest: usize) -> Case<V> {
        let mut noise = Case::<V>::seeded(0, self.up_to(longest), self.up_to(longest));
        let (key, nonce) = (self.any(), self.any());
        for bytes in [&mut noise.ad, &mut noise.message] {
            let length = self.up_to(63).min(self.0.len());
            let pattern = self.0.bytes(length).unwrap();
            bytes.iter_mut().zip(pattern.iter().cycle()).for_each(|(byte, with)| *byte = *with);
        }
        Case::new(key, nonce, &noise.ad, &noise.message)
    }
}
