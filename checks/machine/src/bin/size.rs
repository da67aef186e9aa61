//! Seals and verifies over 4 GiB in pieces, and 16 MiB of associated data. The last line holds the
//! results, for comparison between back ends.

use grain_128aead::{AeadInOut, Grain128Aead, KeyInit, Nonce, Tag};
use machine_checks::packet::Contents;
use machine_checks::{Report, asserted_backend};
use std::hash::{DefaultHasher, Hasher};
use std::process::ExitCode;

/// Odd, so that pieces meet the engine's buffers at every offset.
const PIECE: usize = (1 << 20) + 1;
const PIECES: usize = 4100;
const ASSOCIATED: usize = 16 << 20;

fn main() -> ExitCode {
    let mut report = Report::new(asserted_backend());
    let (cipher, nonce) = (Grain128Aead::new(&[7; 16].into()), Nonce::from([1; 12]));
    let mut contents = Contents::Random(1);
    let mut piece: Vec<u8> = (0..PIECE).map(|_| contents.next_byte()).collect();

    let (mut encryptor, mut verifier) =
        (cipher.encryptor(&nonce, b"size"), cipher.verifier(&nonce, b"size"));
    let mut ciphertext = DefaultHasher::new();
    let mut marks = vec![usage()];
    for _quarter in 0..4 {
        for _ in 0..PIECES / 4 {
            // Each piece of ciphertext is the next piece of plaintext.
            encryptor.update(&mut piece);
            verifier.update(&piece);
            ciphertext.write(&piece);
        }
        marks.push(usage());
    }
    let tag = encryptor.finish();
    report.check(
        verifier.finish(&tag).is_ok(),
        "long message verifies",
        format_args!("{} bytes", PIECE * PIECES),
    );
    let grown = marks[4].peak_kib - marks[1].peak_kib;
    report.check(
        grown == 0,
        "constant memory",
        format_args!("{} KiB, of which {grown} after the first quarter", marks[4].peak_kib),
    );
    // Quadratic time would make the last quarter take seven times the first.
    let quarters: Vec<_> = marks.windows(2).map(|pair| pair[1].seconds - pair[0].seconds).collect();
    report.check(
        quarters[3] < 2.0 * quarters[0],
        "linear time",
        format_args!("quarters of {quarters:.1?} s"),
    );

    let associated_data = &piece.repeat(16)[..ASSOCIATED];
    let whole: Tag =
        cipher.encrypt_inout_detached(&nonce, associated_data, (&mut [][..]).into()).unwrap();
    let mut header = cipher.begin(&nonce, ASSOCIATED as u64);
    associated_data.chunks(4099).for_each(|piece| header.update(piece).unwrap());
    let in_pieces = header.encryptor().unwrap().finish();
    report.check(whole == in_pieces, "long associated data", format_args!("{ASSOCIATED} bytes"));

    println!("{:016x} {} {}", ciphertext.finish(), hex::encode(tag), hex::encode(whole));
    report.exit_code()
}

struct Usage {
    seconds: f64,
    peak_kib: i64,
}

fn usage() -> Usage {
    // SAFETY: `rusage` is plain integers, and the call fills it in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    Usage {
        seconds: usage.ru_utime.tv_sec as f64 + usage.ru_utime.tv_usec as f64 / 1e6,
        peak_kib: usage.ru_maxrss,
    }
}
