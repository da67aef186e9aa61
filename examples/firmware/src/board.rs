//! Stand-ins for the hardware, through semihosting. Replace this file with your board's drivers.

use core::ffi::CStr;
use semihosting::{
    fs::{self, File},
    io::{self, ErrorKind, Read},
    print, println,
};

/// A real device gets a random key of its own when it is made, and keeps it in protected flash.
pub const KEY: [u8; 16] = *b"an example key!!";

/// A number that survives a reboot: here a file, on a chip a record in flash or EEPROM.
pub struct Stored(pub &'static CStr);

impl Stored {
    /// 0 on a new device. A record that cannot be read is an error, as 0 would repeat nonces.
    pub fn load(&self) -> io::Result<u64> {
        let mut bytes = [0; 8];
        match File::open(self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            file => file?.read_exact(&mut bytes)?,
        }
        Ok(u64::from_be_bytes(bytes))
    }

    /// Writes a new record before it retires the old, so that a power cut leaves one of them.
    pub fn store(&self, value: u64) -> io::Result<()> {
        fs::write(c"new.stored", value.to_be_bytes())?;
        fs::rename(c"new.stored", self.0)
    }
}

/// In hundredths of a degree Celsius.
pub fn temperatures() -> impl Iterator<Item = i16> {
    [2150, 2162, 2171].into_iter()
}

pub fn transmit(frame: &[u8]) {
    log("sent", frame);
}

/// A command from the gateway, after a forgery of it and before a replay.
pub fn received() -> impl Iterator<Item = [u8; 28]> {
    let genuine =
        *b"down\0\0\0\0\0\0\0\x01\x61\xe7\x53\xed\xbb\x93\x15\x44\xf2\xb6\x39\x5d\x41\xc0\x27\x6b";
    let mut forged = genuine;
    forged[12] ^= 1;
    [forged, genuine, genuine].into_iter().inspect(|frame| log("received", frame))
}

fn log(event: &str, frame: &[u8]) {
    print!("{event} ");
    frame.iter().for_each(|byte| print!("{byte:02x}"));
    println!();
}
