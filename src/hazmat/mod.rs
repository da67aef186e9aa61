//! Parts that are easy to misuse.
