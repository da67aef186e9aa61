//! Bytes in and out, through CPython's C interface. All of the binding's `unsafe` is here.
//!
//! Another thread can write to a `bytearray` at any time, even behind a read-only view. So Rust never
//! borrows a caller's buffer unless it is `bytes`. The text is copied once, into the object that will
//! be returned, and the cipher works in place there.

#![allow(unsafe_code)]

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::{ffi, types::PyBytes};
use std::mem::MaybeUninit;
use std::{ptr, slice};

/// The memory of a bytes-like object, which cannot be resized or freed while this lives.
pub struct View<'a, 'py> {
    buffer: &'a mut ffi::Py_buffer,
    py: Python<'py>,
}

impl<'py> View<'_, 'py> {
    /// Lends `work` a view of `object`, the argument called `name`.
    pub fn with<T>(
        object: &Bound<'py, PyAny>,
        name: &str,
        work: impl FnOnce(&View<'_, 'py>) -> PyResult<T>,
    ) -> PyResult<T> {
        let py = object.py();
        let mut buffer = MaybeUninit::uninit();
        // SAFETY: the object is alive and the thread is attached. Success initializes the buffer.
        let buffer = unsafe {
            if ffi::PyObject_GetBuffer(object.as_ptr(), buffer.as_mut_ptr(), ffi::PyBUF_SIMPLE) != 0
            {
                return Err(not_bytes_like(object, name, PyErr::fetch(py)));
            }
            buffer.assume_init_mut()
        };
        work(&View { buffer, py })
    }

    pub fn len(&self) -> usize {
        self.buffer.len as usize
    }

    /// Fills `target` from the end of the view, if there are enough bytes.
    pub fn copy_last(&self, target: &mut [u8]) -> Option<()> {
        let start = self.len().checked_sub(target.len())?;
        // SAFETY: the range is inside the view, and `target` is Rust's own memory.
        unsafe { self.copy(start, target.as_mut_ptr(), target.len()) };
        Some(())
    }

    /// A new object of `len` bytes: the view, cut short or followed by zeros.
    pub fn draft(&self, len: usize) -> PyResult<Draft<'py>> {
        let copied = len.min(self.len());
        // SAFETY: a null source asks for `len` uninitialized bytes, and all of them are written here.
        // A length that turns negative is refused by Python.
        unsafe {
            let object = ffi::PyBytes_FromStringAndSize(ptr::null(), len as ffi::Py_ssize_t);
            let object = Bound::from_owned_ptr_or_err(self.py, object)?.cast_into_unchecked();
            let start = ffi::PyBytes_AsString(object.as_ptr()).cast::<u8>();
            self.copy(0, start, copied);
            start.add(copied).write_bytes(0, len - copied);
            Ok(Draft { object, start, len })
        }
    }

    /// # Safety
    /// The view has `len` bytes from `start`, and `target` has room for them elsewhere.
    unsafe fn copy(&self, start: usize, target: *mut u8, len: usize) {
        // SAFETY: as the caller vouches. An empty view may be null, which a copy of nothing allows.
        unsafe { target.copy_from_nonoverlapping(self.buffer.buf.cast::<u8>().add(start), len) }
    }
}

impl Drop for View<'_, '_> {
    fn drop(&mut self) {
        // SAFETY: the buffer was filled by `PyObject_GetBuffer`, and the thread is attached.
        unsafe { ffi::PyBuffer_Release(self.buffer) }
    }
}

#[cold]
fn not_bytes_like(object: &Bound<'_, PyAny>, name: &str, cause: PyErr) -> PyErr {
    let error = PyTypeError::new_err(format!(
        "{name} must be a contiguous bytes-like object: {}",
        cause.value(object.py())
    ));
    error.set_cause(object.py(), Some(cause));
    error
}

/// A `bytes` object that Python has not seen yet, and so may still be changed.
pub struct Draft<'py> {
    object: Bound<'py, PyBytes>,
    start: *mut u8,
    len: usize,
}

impl<'py> Draft<'py> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are initialized, and only `self` refers to them. Python shares the empty
        // object, but that has no byte to change.
        unsafe { slice::from_raw_parts_mut(self.start, self.len) }
    }

    pub fn publish(self) -> Bound<'py, PyBytes> {
        self.object
    }
}
