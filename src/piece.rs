//! A run of input, and what is to be done with it.

pub enum Piece<'a> {
    /// Bytes that are only authenticated.
    Associated(&'a [u8]),
    /// Plaintext, to be authenticated and then encrypted in place.
    Seal(&'a mut [u8]),
    /// Ciphertext, to be decrypted in place and then authenticated.
    Open(&'a mut [u8]),
    /// Ciphertext whose plaintext is authenticated and then discarded.
    Verify(&'a [u8]),
}

impl Piece<'_> {
    #[inline(always)]
    pub fn input(&self) -> &[u8] {
        match self {
            Self::Associated(bytes) | Self::Verify(bytes) => bytes,
            Self::Seal(bytes) | Self::Open(bytes) => bytes,
        }
    }
}
