//! Grain-128AEAD one bit at a time, as the specification states it. It is the oracle for the tests
//! and the fuzz targets, so it shares no code with the crate. It is neither fast nor constant-time.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(dead_code, reason = "version 1 is only compared when its feature is on")]
pub enum Version {
    V1,
    V2,
}

/// The two registers, with one bit in each byte.
pub struct Generator {
    pub s: [u8; 128],
    pub b: [u8; 128],
}

impl Generator {
    pub fn load(key: &[u8; 16], nonce: &[u8; 12]) -> Self {
        let s: Vec<u8> = bits(nonce).chain([1; 31]).chain([0]).collect();
        let b: Vec<u8> = bits(key).collect();
        Self { s: s.try_into().unwrap(), b: b.try_into().unwrap() }
    }

    /// Clocks once and returns `y`. `extra` maps `y` to what is added to `f` and to `g`.
    #[rustfmt::skip]
    pub fn clock(&mut self, extra: impl FnOnce(u8) -> (u8, u8)) -> u8 {
        let Self { s, b } = self;
        let f = s[0] ^ s[7] ^ s[38] ^ s[70] ^ s[81] ^ s[96];
        let g = s[0] ^ b[0] ^ b[26] ^ b[56] ^ b[91] ^ b[96]
            ^ (b[3] & b[67]) ^ (b[11] & b[13]) ^ (b[17] & b[18]) ^ (b[27] & b[59])
            ^ (b[40] & b[48]) ^ (b[61] & b[65]) ^ (b[68] & b[84])
            ^ (b[22] & b[24] & b[25]) ^ (b[70] & b[78] & b[82]) ^ (b[88] & b[92] & b[93] & b[95]);
        let y = (b[12] & s[8]) ^ (s[13] & s[20]) ^ (b[95] & s[42]) ^ (s[60] & s[79])
            ^ (b[12] & b[95] & s[94])
            ^ s[93] ^ b[2] ^ b[15] ^ b[36] ^ b[45] ^ b[64] ^ b[73] ^ b[89];

        let (to_f, to_g) = extra(y);
        s.copy_within(1.., 0);
        b.copy_within(1.., 0);
        s[127] = f ^ to_f;
        b[127] = g ^ to_g;
        y
    }
}

/// One message under way.
pub struct Model {
    pub generator: Generator,
    pub accumulator: u64,
    pub register: u64,
}

impl Model {
    /// The state after initialization.
    pub fn new(version: Version, key: &[u8; 16], nonce: &[u8; 12]) -> Self {
        let mut generator = Generator::load(key, nonce);
        let k = generator.b;
        let mut outputs = Vec::new();
        match version {
            Version::V1 => {
                for _ in 0..256 {
                    generator.clock(|y| (y, y));
                }
                outputs.extend((0..128).map(|i| generator.clock(|_| (k[i], 0))));
            }
            Version::V2 => {
                for _ in 0..320 {
                    generator.clock(|y| (y, y));
                }
                for i in 0..64 {
                    generator.clock(|y| (y ^ k[64 + i], y ^ k[i]));
                }
                outputs.extend((0..128).map(|_| generator.clock(|_| (0, 0))));
            }
        }
        let word = |bits: &[u8]| bits.iter().rev().fold(0, |word, &bit| word << 1 | u64::from(bit));
        Self { generator, accumulator: word(&outputs[..64]), register: word(&outputs[64..]) }
    }

    /// Authenticates a byte, and returns it encrypted.
    pub fn absorb(&mut self, byte: u8) -> u8 {
        let mut encrypted = byte;
        for i in 0..8 {
            encrypted ^= self.generator.clock(|_| (0, 0)) << i;
            if byte >> i & 1 == 1 {
                self.accumulator ^= self.register;
            }
            self.register = self.register >> 1 | u64::from(self.generator.clock(|_| (0, 0))) << 63;
        }
        encrypted
    }

    pub fn tag(&self) -> [u8; 8] {
        (self.accumulator ^ self.register).to_le_bytes()
    }
}

/// Returns `ciphertext || tag`.
pub fn seal(
    version: Version,
    key: &[u8; 16],
    nonce: &[u8; 12],
    associated_data: &[u8],
    message: &[u8],
) -> Vec<u8> {
    let mut model = Model::new(version, key, nonce);
    for &byte in der(associated_data.len() as u64).iter().chain(associated_data) {
        model.absorb(byte);
    }
    let mut packet: Vec<u8> = message.iter().map(|&byte| model.absorb(byte)).collect();
    packet.extend(model.tag());
    packet
}

pub fn der(length: u64) -> Vec<u8> {
    if length < 128 {
        return vec![length as u8];
    }
    let digits: Vec<u8> = length.to_be_bytes().into_iter().skip_while(|&byte| byte == 0).collect();
    [vec![0x80 + digits.len() as u8], digits].concat()
}

fn bits(bytes: &[u8]) -> impl Iterator<Item = u8> {
    bytes.iter().flat_map(|byte| (0..8).map(move |i| byte >> i & 1))
}
