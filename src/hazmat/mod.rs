//! Parts that are easy to misuse. Nothing here is needed to seal or open messages.
//!
//! | Type | For | Danger |
//! |---|---|---|
//! | [`UnverifiedDecryptor`] | Decrypting more than fits in memory, in one pass | Its output may be an attacker's |
//! | [`Model`] | Checking a hardware core, clock by clock | It shows the secret state |

mod model;
mod unverified;

pub use model::{Model, Phase, Width};
pub use unverified::UnverifiedDecryptor;
