//! Prints every step of sealing one message, to hold a hardware core against.
//!
//!     cargo run --example trace --features hazmat -- --width 8 --message 616263

mod formats;
mod pasted;
#[cfg(test)]
mod tests;

use clap::{Parser, ValueEnum};
use grain_128aead::hazmat::{Model, Width};
use grain_128aead::{Grain, KeyInit};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

/// Traces Grain-128AEAD step by step. Use test keys only: a trace reveals the key.
///
/// Bytes are hex, first byte first, such as 00ff, "0x00, 0xFF" or 00:ff.
#[derive(Debug, Parser)]
#[command(name = "trace")]
struct Arguments {
    /// The cipher's version: 2, or 1 with the feature v1
    #[arg(long, default_value = "2", value_parser = parse_version)]
    version: Version,
    /// 16 bytes
    #[arg(long, default_value = "000102030405060708090a0b0c0d0e0f", value_parser = pasted::array::<16>)]
    key: [u8; 16],
    /// 12 bytes
    #[arg(long, default_value = "000102030405060708090a0b", value_parser = pasted::array::<12>)]
    nonce: [u8; 12],
    /// The associated data
    #[arg(long, default_value = "", value_parser = pasted::bytes)]
    ad: Box<[u8]>,
    /// The plaintext
    #[arg(long, default_value = "", value_parser = pasted::bytes)]
    message: Box<[u8]>,
    /// Clocks a step: 1, 2, 4, 8, 16 or 32
    #[arg(long, default_value = "32", value_parser = parse_width)]
    width: Width,
    /// What to write to standard output
    #[arg(long, default_value = "table")]
    format: Format,
}

#[derive(Clone, Copy, Debug)]
enum Version {
    #[cfg(feature = "v1")]
    V1,
    V2,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// Columns to read
    Table,
    /// Vectors for Verilog's $readmemh
    Readmemh,
    /// A value change dump, for a waveform viewer
    Vcd,
}

fn parse_version(text: &str) -> Result<Version, &'static str> {
    match text.trim_start_matches(['v', 'V']) {
        #[cfg(feature = "v1")]
        "1" => Ok(Version::V1),
        #[cfg(not(feature = "v1"))]
        "1" => Err("version 1 needs `--features hazmat,v1`"),
        "2" => Ok(Version::V2),
        _ => Err("the version must be 1 or 2"),
    }
}

fn parse_width(text: &str) -> Result<Width, &'static str> {
    let width = Width::ALL.into_iter().find(|width| text.parse() == Ok(width.clocks()));
    width.ok_or("the width must be 1, 2, 4, 8, 16 or 32")
}

fn main() -> ExitCode {
    if let Err(error) = run(&Arguments::parse(), io::stdout().lock()) {
        eprintln!("error: cannot write the trace: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(arguments: &Arguments, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let written = match arguments.version {
        #[cfg(feature = "v1")]
        Version::V1 => trace::<grain_128aead::V1>(arguments, &mut out),
        Version::V2 => trace::<grain_128aead::V2>(arguments, &mut out),
    };
    match written.and_then(|()| out.flush()) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

fn trace<V: grain_128aead::Version>(arguments: &Arguments, out: &mut impl Write) -> io::Result<()> {
    let Arguments { version, key, nonce, ad, message, width, format } = arguments;
    let cipher = Grain::<V>::new(key.into());
    let model = Model::new(&cipher, nonce.into(), ad, message, *width);
    let title = format!(
        "Grain-128AEAD {version:?}, width {}, key {}, nonce {}, {} bytes of AD, {} of message",
        width.clocks(),
        hex::encode(key),
        hex::encode(nonce),
        ad.len(),
        message.len(),
    );
    match format {
        Format::Table => formats::table(out, &title, model, *width),
        Format::Readmemh => formats::readmemh(out, &title, model),
        Format::Vcd => formats::vcd(out, &title, model, *width),
    }
}
