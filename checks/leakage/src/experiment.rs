//! The fixed-versus-random test on the key.
//!
//! Ciphertexts and released tags are public yet depend on the key, so a naive test flags them. No
//! sample is left out here. The inputs are chosen so that all that is public is alike in both classes:
//!
//! - A random message is sealed, then opened. Its ciphertext and tag are uniform under any key, while
//!   the generator, the keystream and the shift register are constants of the fixed key.
//! - A random message also hides the accumulator. So a fixed tag on an empty message is then refused.
//!   There every secret is a constant of the fixed key, the right tag included, and nothing comes out.

use crate::board::{Board, UNUSED};
use crate::probe::{Model, Site};
use crate::welch::Moments;
use anyhow::{Result, ensure};
use fastrand::Rng;
use grain_128aead::{Grain128Aead, aead::KeyInit};

pub const THRESHOLD: f64 = 4.5;
pub const CALLS: [&str; 4] = ["load", "seal", "open", "refuse"];

const FIXED_KEY: [u8; 16] = *b"\x3c\x5e\x81\xb4\x0c\x5e\xc6\x8e\xd1\x07\x9a\xf2\x65\x2b\xe8\x73";
const NONCE: [u8; 12] = *b"fixed nonce.";
/// With their prefix, these lengths cross a block and leave words part full.
const AD: &[u8] = b"a.d.!";
const MESSAGE_LEN: usize = 13;
const FORGED_TAG: [u8; 8] = *b"forgery!";
const LEARNING_TRACES: usize = 64;

#[derive(Clone, Copy, Debug)]
pub enum Subject {
    Masked,
    /// The masked cipher, with the key's second share and all randomness zero.
    ZeroMasks,
    Unmasked,
    /// The masked cipher, but the forgery is refused by comparing tags in the clear.
    CarelessCheck,
}

impl Subject {
    fn has_masks(self) -> bool {
        matches!(self, Self::Masked | Self::CarelessCheck)
    }
}

pub struct Experiment {
    board: Board,
    subject: Subject,
    rng: Rng,
}

/// A sample point and its |t| in each of the two sets.
pub struct Point {
    pub call: &'static str,
    pub site: Site,
    pub t: [f64; 2],
}

impl Point {
    /// The |t| that both sets reach. Among so many points, one set alone passes 4.5 by chance.
    pub fn confirmed(&self) -> f64 {
        self.t[0].min(self.t[1])
    }
}

pub fn largest<'a>(points: impl IntoIterator<Item = &'a Point>, model: Model) -> f64 {
    let in_model = points.into_iter().filter(|point| point.site.model == model);
    in_model.map(Point::confirmed).fold(0.0, f64::max)
}

impl Experiment {
    pub fn new(image: &[u8], subject: Subject) -> Result<Self> {
        let (mut board, mut rng) = (Board::new(image)?, Rng::with_seed(128));
        board.bench().entropy = subject.has_masks().then(|| rng.fork());
        Ok(Self { board, subject, rng })
    }

    fn random<const N: usize>(&mut self) -> [u8; N] {
        std::array::from_fn(|_| self.rng.u8(..))
    }

    fn call(&mut self, function: &str, data: &mut [u8]) -> Result<bool> {
        let name = match (self.subject, function) {
            (Subject::CarelessCheck, "refuse") => "careless_open".into(),
            (_, "refuse") => return self.call("open", data),
            (Subject::Unmasked, _) => format!("unmasked_{function}"),
            _ => format!("masked_{function}"),
        };
        self.board.call(&name, data)
    }

    fn load(&mut self, key: [u8; 16]) -> Result<()> {
        let mask: [u8; 16] = if self.subject.has_masks() { self.random() } else { [0; 16] };
        let masked = std::array::from_fn(|i| key[i] ^ mask[i]);
        self.call("load", [masked, mask].as_flattened_mut()).map(drop)
    }

    /// Lays out the firmware's `Call`, and gives the packet as the firmware left it if it said yes.
    fn process(&mut self, function: &str, ad: &[u8], packet: &[u8]) -> Result<Option<Vec<u8>>> {
        let lengths = [ad.len(), packet.len()].map(|len| (len as u32).to_le_bytes());
        let mut data = [lengths.as_flattened(), &NONCE, ad, packet].concat();
        Ok(self.call(function, &mut data)?.then(|| data.split_off(data.len() - packet.len())))
    }

    /// Seals on the board, and checks the packet against the host's unmasked cipher.
    fn seal(&mut self, key: [u8; 16], ad: &[u8], message: &[u8]) -> Result<Vec<u8>> {
        let mut packet = [message, &[0; 8]].concat();
        let sealed = self.process("seal", ad, &packet)?;
        let host = Grain128Aead::new(&key.into());
        host.encrypt_slice(&NONCE.into(), ad, &mut packet, message.len())?;
        ensure!(sealed.as_ref() == Some(&packet), "sealed wrongly");
        Ok(packet)
    }

    fn open(&mut self, ad: &[u8], packet: &[u8], message: &[u8]) -> Result<()> {
        let opened = self.process("open", ad, packet)?;
        ensure!(opened.is_some_and(|text| text.starts_with(message)), "opened wrongly");
        Ok(())
    }

    fn instructions(&mut self) -> usize {
        self.board.bench().probe.instructions
    }

    /// Records one trace, and gives the number of instructions run by the end of each of `CALLS`.
    fn trace(&mut self, fixed: bool) -> Result<[usize; 4]> {
        let key = if fixed { FIXED_KEY } else { self.random() };
        let message: [u8; MESSAGE_LEN] = self.random();
        self.load(key)?;
        let loaded = self.instructions();
        let packet = self.seal(key, AD, &message)?;
        let sealed = self.instructions();
        self.open(AD, &packet, &message)?;
        let opened = self.instructions();
        ensure!(self.process("refuse", AD, &FORGED_TAG)?.is_none(), "a forgery was accepted");
        Ok([loaded, sealed, opened, self.instructions()])
    }

    /// Runs two independent sets of `traces` each, half with the fixed key and half with random ones.
    pub fn run(mut self, traces: usize) -> Result<Vec<Point>> {
        for _ in 0..LEARNING_TRACES {
            self.board.reset()?;
            self.trace(false)?;
        }
        self.board.bench().learning = false;
        self.board.reset()?;
        self.board.bench().probe.sites = Some(Vec::new());
        let ends = self.trace(false)?;
        let probe = &mut self.board.bench().probe;
        let (sites, path) = (probe.sites.take().unwrap_or_default(), probe.path);

        let mut set = || {
            let mut classes = [(); 2].map(|()| Moments::new(sites.len()));
            for index in 0..traces {
                self.board.reset()?;
                self.trace(index % 2 == 0)?;
                let probe = &self.board.bench().probe;
                let aligned = probe.path == path && probe.samples.len() == sites.len();
                ensure!(aligned, "the path through the firmware depends on a secret");
                classes[index % 2].add(&probe.samples);
            }
            Ok(classes[0].t_against(&classes[1]))
        };
        let both = set()?.into_iter().zip(set()?);
        let point = |(&site, t): (&Site, (f64, f64))| {
            let call = CALLS[ends.partition_point(|&end| end < site.instruction)];
            Point { call, site, t: t.into() }
        };
        Ok(sites.iter().zip(both).map(point).collect())
    }

    /// The stack that refusing a packet takes, and how many of its bytes then differ between two keys.
    pub fn stack(mut self) -> Result<(usize, usize)> {
        let mut refuse = |key| {
            self.board.reset()?;
            self.load(key)?;
            self.board.take_stack()?;
            self.process("refuse", AD, &[FORGED_TAG; 4].concat())?;
            self.board.take_stack()
        };
        let (first, second) = (refuse(FIXED_KEY)?, refuse([0; 16])?);
        let depth = first.iter().skip_while(|&&byte| byte == UNUSED).count();
        Ok((depth, first.iter().zip(second).filter(|&(&a, b)| a != b).count()))
    }

    /// Instructions to seal and to open at these lengths, and the random bytes drawn to seal.
    pub fn cost(mut self, ad_len: usize, message_len: usize) -> Result<[usize; 3]> {
        let (ad, message) = (vec![1; ad_len], vec![2; message_len]);
        self.load(FIXED_KEY)?;
        let loaded = self.instructions();
        let packet = self.seal(FIXED_KEY, &ad, &message)?;
        let (sealed, drawn) = (self.instructions(), self.board.bench().entropy_drawn);
        self.open(&ad, &packet, &message)?;
        Ok([sealed - loaded, self.instructions() - sealed, drawn])
    }
}
