//! The length of the associated data, which is authenticated ahead of it.

/// A length in DER: one byte below 128, otherwise `0x80 + n` and then `n` bytes, big-endian.
pub struct Prefix {
    /// The encoding, at the end.
    bytes: [u8; 9],
    start: u8,
}

impl Prefix {
    #[inline(always)]
    pub fn new(length: u64) -> Self {
        let [a, b, c, d, e, f, g, h] = length.to_be_bytes();
        let mut prefix = Self { bytes: [0, a, b, c, d, e, f, g, h], start: 8 };
        if length >= 128 {
            prefix.start = 0;
            while prefix.start < 7 && prefix.bytes[usize::from(prefix.start) + 1] == 0 {
                prefix.start += 1;
            }
            prefix.bytes[usize::from(prefix.start)] = 0x88 - prefix.start;
        }
        prefix
    }

    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        self.bytes.get(usize::from(self.start)..).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::Prefix;

    #[test]
    fn encodes_the_fewest_bytes_most_significant_first() {
        let cases: [(u64, &[u8]); 8] = [
            (0, &[0]),
            (127, &[127]),
            (128, &[0x81, 128]),
            (255, &[0x81, 255]),
            (256, &[0x82, 1, 0]),
            (0x01_0203, &[0x83, 1, 2, 3]),
            (1 << 32, &[0x85, 1, 0, 0, 0, 0]),
            (0xff02_0304_0506_0708, &[0x88, 255, 2, 3, 4, 5, 6, 7, 8]),
        ];
        for (length, encoded) in cases {
            assert_eq!(Prefix::new(length).as_bytes(), encoded);
        }
    }
}
