//! Nonces that never repeat.
