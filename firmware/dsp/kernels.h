/* The kernels of the example firmware. Those with a suffix do the same as those without. */

#include <stdint.h>

/* scalar.c */
void add_i32(int32_t *out, const int32_t *a, const int32_t *b, int n);
void scale_q15(int16_t *out, const int16_t *in, int16_t gain, int n);
void relu_i8(int8_t *out, const int8_t *in, int n);
void axpy_f32(float *y, const float *x, float a, int n);
int32_t dot_q15(const int16_t *a, const int16_t *b, int n);
uint32_t sum_u8(const uint8_t *in, int n);
int32_t peak_i32(const int32_t *in, int n);
void fir_q15(int16_t *out, const int16_t *in, const int16_t *taps, int tap_count, int n);

/* helium.c */
void add_i32_helium(int32_t *out, const int32_t *a, const int32_t *b, int n);
void relu_i8_helium(int8_t *out, const int8_t *in, int n);
void axpy_f32_helium(float *y, const float *x, float a, int n);
int32_t dot_q15_helium(const int16_t *a, const int16_t *b, int n);
void fir_q15_helium(int16_t *out, const int16_t *in, const int16_t *taps, int tap_count, int n);

/* Each target's hand.s */
void add_i32_hand(int32_t *out, const int32_t *a, const int32_t *b, int n);
uint32_t sum_u8_hand(const uint8_t *in, int n);
