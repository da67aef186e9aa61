//! The authenticator's arithmetic, on one share.

/// The even bits and the odd bits of `low || high`.
#[inline(always)]
pub fn split(mut low: u32, mut high: u32) -> (u32, u32) {
    for (distance, mask) in
        [(16, 0xffff), (8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)]
    {
        let moved = (low >> distance ^ high) & mask;
        high ^= moved;
        low ^= moved << distance;
    }
    (low, high)
}

/// `sum[j] ^= m[i] & r[i + j]`, for every `i`.
#[inline(always)]
pub fn accumulate(sum: &mut [u32; 2], m: u32, r: &[u32; 3]) {
    for (word, sum) in sum.iter_mut().enumerate() {
        *sum ^= low_product(m, r[word].reverse_bits()).reverse_bits()
            ^ low_product(m.reverse_bits(), r[word + 1]) << 1;
    }
}

#[inline(always)]
fn low_product(x: u32, y: u32) -> u32 {
    let part = |word: u32, class: usize| word & 0x1111_1111 << (class % 4);
    let term = |i: usize, class: usize| part(x, i).wrapping_mul(part(y, 4 + class - i));
    let column =
        |c| part(term(0, c).wrapping_add(term(1, c)) ^ term(2, c).wrapping_add(term(3, c)), c);
    column(0) ^ column(1) ^ column(2) ^ column(3)
}
