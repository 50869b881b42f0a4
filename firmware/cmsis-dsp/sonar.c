/* A small application of CMSIS-DSP, to be profiled: it finds a chirp's echo in noise, and fails if the delay is wrong. */

#include "arm_math.h"

enum { PINGS = 50, SAMPLES = 500, CHIRP = 90, TAPS = 15, DECIMATION = 2 };
enum { KEPT = SAMPLES / DECIMATION, KEPT_CHIRP = CHIRP / DECIMATION };

static q15_t chirp[CHIRP], noise[SAMPLES + PINGS], received[SAMPLES];
static q15_t low_pass[TAPS], filter_state[TAPS + SAMPLES - 1], filtered[KEPT];
static float32_t wanted[KEPT_CHIRP], heard[KEPT], match[2 * KEPT - 1];

static void prepare(void) {
    for (int i = 0; i < CHIRP; i++) chirp[i] = arm_sin_q15(i * i * 32 & 0x7fff) / 4;
    for (int i = 0; i < KEPT_CHIRP; i++) wanted[i] = chirp[i * DECIMATION] / 32768.0f;
    for (int i = 0; i < TAPS; i++) low_pass[i] = 512 * (i <= TAPS / 2 ? i + 1 : TAPS - i);
    uint32_t state = 1;
    for (int i = 0; i < SAMPLES + PINGS; i++) noise[i] = (state = state * 1664525 + 1013904223) >> 20;
}

static int delay_of_echo(void) {
    q15_t bias;
    arm_mean_q15(received, SAMPLES, &bias);
    arm_offset_q15(received, -bias, received, SAMPLES);

    arm_fir_decimate_instance_q15 filter;
    arm_fir_decimate_init_q15(&filter, TAPS, DECIMATION, low_pass, filter_state, SAMPLES);
    arm_fir_decimate_q15(&filter, received, filtered, SAMPLES);

    float32_t peak;
    uint32_t place;
    arm_q15_to_float(filtered, heard, KEPT);
    arm_correlate_f32(heard, KEPT, wanted, KEPT_CHIRP, match);
    arm_max_f32(match + KEPT - 1, KEPT, &peak, &place);
    return place * DECIMATION - TAPS / 2;
}

int main(void) {
    prepare();
    for (int ping = 0; ping < PINGS; ping++) {
        int delay = 20 + 7 * ping;
        arm_copy_q15(noise + ping, received, SAMPLES);
        arm_add_q15(received + delay, chirp, received + delay, CHIRP);
        int error = delay_of_echo() - delay;
        if (error < -DECIMATION || error > DECIMATION) return 1;
    }
    return 0;
}
