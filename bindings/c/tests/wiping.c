// No call leaves 8 bytes of the key or of a state on the stack below it.

#include "check.h"

static const uint8_t key[16] = {0x9b, 0x31, 0xe7, 0x52, 0xc4, 0x6d, 0x18, 0xfa,
                                0x83, 0x2e, 0xb5, 0x47, 0xd9, 0x7c, 0x65, 0xa1};
static uint8_t nonce[12], text[64];
static grain128aead_encryptor state, snapshot;
static uint8_t dead[16384];

// Copies the stack that the last call used to `dead`, and clears it for the next.
__attribute__((noinline)) static void capture(void) {
    uint8_t frame[sizeof dead];
    volatile uint8_t *volatile stack = frame;
    for (size_t i = 0; i < sizeof dead; i++) dead[i] = stack[i], stack[i] = 0;
}

// Whether `dead` holds 8 bytes of `secret`. Those with a zero are counters or padding.
static int holds(const uint8_t *secret, size_t len) {
    for (size_t from = 0; from + 8 <= len; from += 4) {
        if (memchr(secret + from, 0, 8)) continue;
        for (size_t at = 0; at + 8 <= sizeof dead; at++) {
            if (dead[at] == secret[from] && !memcmp(dead + at, secret + from, 8)) return 1;
        }
    }
    return 0;
}

static int holds_state(const grain128aead_encryptor *of) {
    return holds(of->storage, sizeof of->storage);
}

// The control.
__attribute__((noinline)) static void leave_state_behind(void) {
    uint8_t frame[sizeof state.storage + 256];
    volatile uint8_t *volatile stack = frame;
    for (size_t i = 0; i < sizeof state.storage; i++) stack[i] = state.storage[i];
}

#define LEAVES_NOTHING(call) \
    (capture(), RETURNS(OK, call), capture(), CHECK(!holds(key, sizeof key)), \
     CHECK(!holds_state(&state) && !holds_state(&snapshot)), snapshot = state)

int main(void) {
    count_up(nonce, sizeof nonce);
    LEAVES_NOTHING(grain128aead_seal(text, 64, text, 56, nonce, 4, nonce, key));
    LEAVES_NOTHING(grain128aead_open(text, 64, text, 64, nonce, 4, nonce, key));
    LEAVES_NOTHING(grain128aead_encryptor_start(&state, nonce, 4, nonce, key));
    LEAVES_NOTHING(grain128aead_encryptor_update(&state, text, text, 56));
    leave_state_behind();
    capture();
    CHECK(holds_state(&state));
    LEAVES_NOTHING(grain128aead_encryptor_finish(&state, text + 56));
    return 0;
}
