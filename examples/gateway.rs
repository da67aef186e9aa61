//! Opens a million packets from a thousand devices, some of them forged, on every core.

use grain_128aead::{Backend, Grain128Aead, Key, KeyInit, Nonce, Tag, aead::Generate, batch};
use rayon::prelude::*;
use std::time::Instant;

const DEVICES: usize = 1000;
const PACKETS: usize = 1_000_000;
const FORGED_ONE_IN: usize = 997;
/// Enough for a batch to reach full speed, and few enough to keep every thread busy.
const PACKETS_PER_TASK: usize = 2048;

struct Packet {
    /// The sender, big-endian. It travels in the clear and is authenticated.
    header: [u8; 2],
    nonce: Nonce,
    text: [u8; 64],
    tag: Tag,
}

fn main() {
    let ciphers: Vec<_> = (0..DEVICES).map(|_| Grain128Aead::new(&Key::generate())).collect();
    let mut packets = traffic(&ciphers);

    let start = Instant::now();
    let accepted: usize =
        packets.par_chunks_mut(PACKETS_PER_TASK).map(|packets| receive(&ciphers, packets)).sum();
    let rate = PACKETS as f64 / start.elapsed().as_secs_f64();

    let (refused, threads) = (PACKETS - accepted, rayon::current_num_threads());
    println!("{rate:.0} packets a second on {threads} threads ({})", Backend::current());
    println!("{refused} of {PACKETS} refused");
    assert_eq!(refused, PACKETS.div_ceil(FORGED_ONE_IN));
}

/// Opens the packets, and returns how many are genuine.
fn receive(ciphers: &[Grain128Aead], packets: &mut [Packet]) -> usize {
    let jobs = packets.iter_mut().filter_map(|Packet { header, nonce, text, tag }| {
        // Anyone can write a header, so the device may not exist.
        let cipher = ciphers.get(usize::from(u16::from_be_bytes(*header)))?;
        Some(batch::Open { cipher, nonce, associated_data: header, buffer: text, tag })
    });
    let mut accepted = 0;
    batch::open(jobs, |_, verdict| {
        if let Ok(_reading) = verdict {
            // A real gateway checks here that the nonce is new, or packets can be replayed.
            accepted += 1;
        }
    });
    accepted
}

/// What the devices send, with a bit of some packets changed on the way.
fn traffic(ciphers: &[Grain128Aead]) -> Vec<Packet> {
    let packet = |index: usize| {
        let mut nonce = Nonce::default();
        nonce[4..].copy_from_slice(&((index / DEVICES) as u64).to_be_bytes());
        let header = ((index % DEVICES) as u16).to_be_bytes();
        Packet { header, nonce, text: [index as u8; 64], tag: Tag::default() }
    };
    let mut packets: Vec<_> = (0..PACKETS).map(packet).collect();
    let senders = ciphers.iter().cycle();
    batch::seal(packets.iter_mut().zip(senders).map(
        |(Packet { header, nonce, text, tag }, cipher)| batch::Seal {
            cipher,
            nonce,
            associated_data: header,
            buffer: text,
            tag,
        },
    ));
    packets.iter_mut().step_by(FORGED_ONE_IN).for_each(|packet| packet.text[7] ^= 4);
    packets
}
