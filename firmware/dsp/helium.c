/* Kernels in Helium intrinsics. Each predicates its tail with `vctp`, which GCC 12 leaves in the loop. */

#include <arm_mve.h>

#include "kernels.h"

void add_i32_helium(int32_t *out, const int32_t *a, const int32_t *b, int n) {
    for (; n > 0; n -= 4, out += 4, a += 4, b += 4) {
        mve_pred16_t live = vctp32q(n);
        vstrwq_p_s32(out, vaddq_x_s32(vldrwq_z_s32(a, live), vldrwq_z_s32(b, live), live), live);
    }
}

void relu_i8_helium(int8_t *out, const int8_t *in, int n) {
    int8x16_t zero = vdupq_n_s8(0);
    for (; n > 0; n -= 16, out += 16, in += 16) {
        mve_pred16_t live = vctp8q(n);
        vstrbq_p_s8(out, vmaxq_x_s8(vldrbq_z_s8(in, live), zero, live), live);
    }
}

void axpy_f32_helium(float *y, const float *x, float a, int n) {
    for (; n > 0; n -= 4, y += 4, x += 4) {
        mve_pred16_t live = vctp32q(n);
        float32x4_t product = vmulq_x_n_f32(vldrwq_z_f32(x, live), a, live);
        vstrwq_p_f32(y, vaddq_x_f32(vldrwq_z_f32(y, live), product, live), live);
    }
}

int32_t dot_q15_helium(const int16_t *a, const int16_t *b, int n) {
    int32_t sum = 0;
    for (; n > 0; n -= 8, a += 8, b += 8) {
        mve_pred16_t live = vctp16q(n);
        sum = vmladavaq_p_s16(sum, vldrhq_z_s16(a, live), vldrhq_z_s16(b, live), live);
    }
    return sum;
}

void fir_q15_helium(int16_t *out, const int16_t *in, const int16_t *taps, int tap_count, int n) {
    for (int i = 0; i < n; i++) {
        const int16_t *window = in + i, *tap = taps;
        int32_t sum = 0;
        for (int left = tap_count; left > 0; left -= 8, window += 8, tap += 8) {
            mve_pred16_t live = vctp16q(left);
            sum = vmladavaq_p_s16(sum, vldrhq_z_s16(window, live), vldrhq_z_s16(tap, live), live);
        }
        out[i] = sum >> 15;
    }
}
