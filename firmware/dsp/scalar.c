/* Kernels in plain C, as one would write them before thinking of a vector unit. */

#include "kernels.h"

void add_i32(int32_t *out, const int32_t *a, const int32_t *b, int n) {
    for (int i = 0; i < n; i++) out[i] = (uint32_t)a[i] + (uint32_t)b[i];
}

void scale_q15(int16_t *out, const int16_t *in, int16_t gain, int n) {
    for (int i = 0; i < n; i++) out[i] = in[i] * gain >> 15;
}

void relu_i8(int8_t *out, const int8_t *in, int n) {
    for (int i = 0; i < n; i++) out[i] = in[i] > 0 ? in[i] : 0;
}

void axpy_f32(float *y, const float *x, float a, int n) {
    for (int i = 0; i < n; i++) y[i] += a * x[i];
}

int32_t dot_q15(const int16_t *a, const int16_t *b, int n) {
    uint32_t sum = 0;
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
}

uint32_t sum_u8(const uint8_t *in, int n) {
    uint32_t sum = 0;
    for (int i = 0; i < n; i++) sum += in[i];
    return sum;
}

int32_t peak_i32(const int32_t *in, int n) {
    int32_t peak = INT32_MIN;
    for (int i = 0; i < n; i++) peak = in[i] > peak ? in[i] : peak;
    return peak;
}

void fir_q15(int16_t *out, const int16_t *in, const int16_t *taps, int tap_count, int n) {
    for (int i = 0; i < n; i++) {
        uint32_t sum = 0;
        for (int k = 0; k < tap_count; k++) sum += in[i + k] * taps[k];
        out[i] = sum >> 15;
    }
}
