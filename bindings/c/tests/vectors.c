// Prints NIST's known-answer file, and checks that every other call agrees with each vector.

#include "api.h"
#include "check.h"

enum { LONGEST = 32, ROOM = LONGEST + CRYPTO_ABYTES };

// The key, the nonce, the associated data and the message all start here.
static uint8_t counting[LONGEST];

static void print(const char *label, const uint8_t *bytes, size_t len) {
    printf("%s = ", label);
    for (size_t i = 0; i < len; i++) printf("%02X", bytes[i]);
    printf("\n");
}

static void check_whole(const uint8_t *packet, size_t len, size_t ad_len) {
    const uint8_t *c = counting;
    const size_t packet_len = len + GRAIN128AEAD_TAG_LEN;
    uint8_t buffer[ROOM] = {0};
    unsigned long long opened_len;
    CHECK(crypto_aead_decrypt(buffer, &opened_len, NULL, packet, packet_len, c, ad_len, c, c) == 0);
    CHECK(opened_len == len && memcmp(buffer, counting, len) == 0);

    RETURNS(OK, grain128aead_seal(buffer, ROOM, buffer, len, c, ad_len, c, c));
    CHECK(memcmp(buffer, packet, packet_len) == 0);
    RETURNS(OK, grain128aead_open(buffer, len, buffer, packet_len, c, ad_len, c, c));
    CHECK(memcmp(buffer, counting, len) == 0);
}

// The first piece is out of place and the second in place. Over the file, the cut is at every offset.
static void check_pieces(const uint8_t *packet, size_t len, size_t ad_len) {
    const size_t cut = ad_len % (len + 1);
    uint8_t buffer[ROOM] = {0};
    memcpy(buffer + cut, counting + cut, len - cut);
    grain128aead_encryptor state;
    RETURNS(OK, grain128aead_encryptor_start(&state, counting, ad_len, counting, counting));
    RETURNS(OK, grain128aead_encryptor_update(&state, buffer, counting, cut));
    RETURNS(OK, grain128aead_encryptor_update(&state, buffer + cut, buffer + cut, len - cut));
    RETURNS(OK, grain128aead_encryptor_finish(&state, buffer + len));
    CHECK(memcmp(buffer, packet, len + GRAIN128AEAD_TAG_LEN) == 0);
}

int main(void) {
    const uint8_t *c = counting;
    count_up(counting, LONGEST);
    int count = 0;
    for (size_t len = 0; len <= LONGEST; len++) {
        for (size_t ad_len = 0; ad_len <= LONGEST; ad_len++) {
            uint8_t packet[ROOM];
            unsigned long long packet_len;
            CHECK(crypto_aead_encrypt(packet, &packet_len, c, len, c, ad_len, NULL, c, c) == 0);
            printf("Count = %d\n", ++count);
            print("Key", counting, CRYPTO_KEYBYTES);
            print("Nonce", counting, CRYPTO_NPUBBYTES);
            print("PT", counting, len);
            print("AD", counting, ad_len);
            print("CT", packet, (size_t)packet_len);
            printf("\n");
            check_whole(packet, len, ad_len);
            check_pieces(packet, len, ad_len);
        }
    }
    return 0;
}
