// Works one library, chosen by a macro, and prints a hash of all that it gives.
#include <stdint.h>
#include <stdio.h>

static uint32_t hash = 2166136261u;
static uint8_t input[20000], packed[30000], unpacked[20000];

static void show(const void *bytes, long size) {
    for (long at = 0; at < size; at++) hash = (hash ^ ((const uint8_t *)bytes)[at]) * 16777619u;
}

#if defined ZLIB
#include <zlib.h>
static int work(void) {
    for (int level = 1; level <= 9; level += 4) {
        uLongf size = sizeof packed, restored = sizeof unpacked;
        if (compress2(packed, &size, input, sizeof input, level) || uncompress(unpacked, &restored, packed, size)) return 1;
        show(packed, size), show(unpacked, restored), hash += crc32(0, packed, size);
    }
    return 0;
}
#elif defined MLKEM
#include <kem.h>
#define KEM(name) PQCLEAN_MLKEM768_CLEAN_crypto_kem_##name
int PQCLEAN_randombytes(uint8_t *to, size_t size) { return to != 0 && size != 0; }
static int work(void) {
    uint8_t *public = packed, *secret = packed + 2000, *sealed = packed + 5000, *shared = packed + 7000;
    KEM(keypair_derand)(public, secret, input);
    KEM(enc_derand)(sealed, shared, public, input + 64);
    KEM(dec)(unpacked, sealed, secret);
    show(packed, sizeof packed), show(unpacked, 32);
    return 0;
}
#else
#include <opus.h>
static int work(void) {
    enum { SAMPLES = 320 };
    static const int applications[] = {OPUS_APPLICATION_VOIP, OPUS_APPLICATION_RESTRICTED_LOWDELAY};
    for (int mode = 0; mode < 2; mode++) {
        OpusEncoder *encoder = opus_encoder_create(16000, 1, applications[mode], 0);
        OpusDecoder *decoder = opus_decoder_create(16000, 1, 0);
        for (int frame = 0; frame < 10; frame++) {
            opus_int16 sound[SAMPLES];
            for (int at = 0; at < SAMPLES; at++) sound[at] = (at * (frame + 3) % 64 - 32) * 200 + input[at];
            int size = opus_encode(encoder, sound, SAMPLES, packed, 400);
            if (size < 0 || opus_decode(decoder, packed, size, sound, SAMPLES, 0) != SAMPLES) return 1;
            show(packed, size), show(sound, sizeof sound);
        }
    }
    return 0;
}
#endif

int main(void) {
    for (uint32_t at = 0, state = 1; at < sizeof input; at++) {
        state = state * 1103515245 + 12345;
        input[at] = at > 99 && state >> 30 ? input[at - 99] : state >> 20;
    }
    return work() || printf("hash %08lx\n", (unsigned long)hash) < 0;
}
