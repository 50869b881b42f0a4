/* The functions of the suite: CASE(name, data, least size, statements).

   The statements see the size `n`, the `round`, inputs `a` and `b`, `out`, `state`, and the `taps`, `rows` and `side`
   that main.c derives from the size and round. */

#define FIXED(SHAPE, f) SHAPE(f##_q7, INTEGERS) SHAPE(f##_q15, INTEGERS) SHAPE(f##_q31, INTEGERS)
#define FLOATS(SHAPE, f) SHAPE(f##_f16, HALVES) SHAPE(f##_f32, SINGLES)
#define WIDE(SHAPE, f) SHAPE(f##_q15, INTEGERS) SHAPE(f##_q31, INTEGERS) FLOATS(SHAPE, f)
#define EVERY(SHAPE, f) FIXED(SHAPE, f) FLOATS(SHAPE, f)
#define BITS(SHAPE, f) SHAPE(f##_u8, INTEGERS) SHAPE(f##_u16, INTEGERS) SHAPE(f##_u32, INTEGERS)

/* Basic arithmetic and support */
#define UNARY(f, data) CASE(f, data, 0, TIMED(f(a, out, n)))
#define BINARY(f, data) CASE(f, data, 0, TIMED(f(a, b, out, n)))
#define BY_SCALAR(f, data) CASE(f, data, 0, TIMED(f(a, 77, out, n)))
#define FILL(f, data) CASE(f, data, 0, TIMED(f(77, out, n)))
#define SCALE(f, data) CASE(f, data, 0, TIMED(f(a, 77, 1 + round, out, n)))
#define SHIFT(f, data) CASE(f, data, 0, TIMED(f(a, 2 - 3 * round, out, n)))
#define CLIP(f, data) CASE(f, data, 0, TIMED(f(a, out, -1, 77, n)))
#define REDUCE_TWO(f, data) CASE(f, data, 1, TIMED(f(a, b, n, out)))
EVERY(UNARY, arm_abs)
EVERY(UNARY, arm_negate)
EVERY(UNARY, arm_copy)
EVERY(FILL, arm_fill)
FILL(arm_fill_f64, INTEGERS)
EVERY(BINARY, arm_add)
EVERY(BINARY, arm_sub)
EVERY(BINARY, arm_mult)
EVERY(BY_SCALAR, arm_offset)
EVERY(CLIP, arm_clip)
EVERY(REDUCE_TWO, arm_dot_prod)
FLOATS(BY_SCALAR, arm_scale)
FIXED(SCALE, arm_scale)
FIXED(SHIFT, arm_shift)
BITS(UNARY, arm_not)
BITS(BINARY, arm_and)
BITS(BINARY, arm_or)
BITS(BINARY, arm_xor)
UNARY(arm_f16_to_q15, HALVES)
UNARY(arm_q15_to_f16, INTEGERS)

/* Complex numbers */
#define COMPLEX_DOT(f, data) CASE(f, data, 0, TIMED(f(a, b, n, out, state)))
WIDE(COMPLEX_DOT, arm_cmplx_dot_prod)
WIDE(UNARY, arm_cmplx_conj)
WIDE(UNARY, arm_cmplx_mag_squared)
WIDE(BINARY, arm_cmplx_mult_cmplx)
WIDE(BINARY, arm_cmplx_mult_real)

/* Statistics and distances */
#define REDUCE(f, data) CASE(f, data, 1, TIMED(f(a, n, out)))
#define SEARCH(f, data) CASE(f, data, 1, TIMED(f(a, n, out, state)))
#define DISTANCE(f, data) CASE(f, data, 1, TIMED(*(__typeof__(f(a, b, n)) *)out = f(a, b, n)))
EVERY(REDUCE, arm_mean)
EVERY(REDUCE, arm_power)
WIDE(REDUCE, arm_var)
EVERY(REDUCE_TWO, arm_mse)
FLOATS(REDUCE, arm_accumulate)
EVERY(SEARCH, arm_max)
EVERY(SEARCH, arm_min)
EVERY(SEARCH, arm_absmax)
EVERY(SEARCH, arm_absmin)
EVERY(REDUCE, arm_max_no_idx)
EVERY(REDUCE, arm_min_no_idx)
EVERY(REDUCE, arm_absmax_no_idx)
EVERY(REDUCE, arm_absmin_no_idx)
FLOATS(DISTANCE, arm_braycurtis_distance)
FLOATS(DISTANCE, arm_chebyshev_distance)
FLOATS(DISTANCE, arm_cityblock_distance)
FLOATS(DISTANCE, arm_euclidean_distance)

/* Filters */
#define FIR(type, data, tap_count)                                                                  \
    CASE(arm_fir_##type, data, 1, arm_fir_instance_##type filter;                                   \
         arm_fir_init_##type(&filter, tap_count, b, state, n); TIMED(arm_fir_##type(&filter, a, out, n)))
#define DECIMATE(type, data)                                                                        \
    CASE(arm_fir_decimate_##type, data, 1, arm_fir_decimate_instance_##type filter;                 \
         uint32_t even = (n + 1) & ~1u; arm_fir_decimate_init_##type(&filter, taps, 2, b, state, even); \
         TIMED(arm_fir_decimate_##type(&filter, a, out, even)))
#define INTERPOLATE(type, data)                                                                     \
    CASE(arm_fir_interpolate_##type, data, 1, arm_fir_interpolate_instance_##type filter;           \
         arm_fir_interpolate_init_##type(&filter, rows, rows * taps, b, state, n);                  \
         TIMED(arm_fir_interpolate_##type(&filter, a, out, n)))
#define SLIDE(f, data) CASE(f, data, 1, TIMED(f(a, n, b, taps, out)))
FIR(q7, INTEGERS, taps)
FIR(q15, INTEGERS, taps < 4 ? 4 : taps & ~1u)
FIR(q31, INTEGERS, taps)
FIR(f16, HALVES, taps)
FIR(f32, SINGLES, taps)
DECIMATE(q15, INTEGERS)
DECIMATE(q31, INTEGERS)
DECIMATE(f32, SINGLES)
INTERPOLATE(q15, INTEGERS)
INTERPOLATE(q31, INTEGERS)
INTERPOLATE(f32, SINGLES)
FIXED(SLIDE, arm_conv)
FIXED(SLIDE, arm_correlate)
SLIDE(arm_conv_f32, SINGLES)
SLIDE(arm_correlate_f32, SINGLES)

/* Matrices */
#define MATRIX(type, name, height, width) arm_matrix_instance_##type name##_matrix = {height, width, name}
#define ELEMENTWISE(f, type, data, ...)                                                             \
    CASE(f##_##type, data, 1, MATRIX(type, a, rows - 1, n); MATRIX(type, b, rows - 1, n);           \
         MATRIX(type, out, rows - 1, n); TIMED(f##_##type(&a_matrix, __VA_ARGS__, &out_matrix)))
#define PRODUCT(type, data, ...)                                                                    \
    CASE(arm_mat_mult_##type, data, 1, MATRIX(type, a, rows, n); MATRIX(type, b, n, rows);          \
         MATRIX(type, out, rows, rows); TIMED(arm_mat_mult_##type(&a_matrix, &b_matrix, __VA_ARGS__)))
#define BY_VECTOR(type, data)                                                                       \
    CASE(arm_mat_vec_mult_##type, data, 1, MATRIX(type, a, rows, n); TIMED(arm_mat_vec_mult_##type(&a_matrix, b, out)))
#define INVERSE(type, data)                                                                         \
    CASE(arm_mat_inverse_##type, data, 1, MATRIX(type, a, side, side); MATRIX(type, out, side, side); \
         TIMED(*(int *)state = arm_mat_inverse_##type(&a_matrix, &out_matrix)))
#define SUM_AND_DIFFERENCE(type, data) \
    ELEMENTWISE(arm_mat_add, type, data, &b_matrix) ELEMENTWISE(arm_mat_sub, type, data, &b_matrix)
SUM_AND_DIFFERENCE(q15, INTEGERS)
SUM_AND_DIFFERENCE(q31, INTEGERS)
SUM_AND_DIFFERENCE(f16, HALVES)
SUM_AND_DIFFERENCE(f32, SINGLES)
ELEMENTWISE(arm_mat_scale, q15, INTEGERS, 7777, 1)
ELEMENTWISE(arm_mat_scale, q31, INTEGERS, 7777777, 1)
ELEMENTWISE(arm_mat_scale, f16, HALVES, 3)
ELEMENTWISE(arm_mat_scale, f32, SINGLES, 3)
PRODUCT(q7, INTEGERS, &out_matrix, state)
PRODUCT(q15, INTEGERS, &out_matrix, state)
PRODUCT(q31, INTEGERS, &out_matrix)
PRODUCT(f32, SINGLES, &out_matrix)
BY_VECTOR(q7, INTEGERS)
BY_VECTOR(q15, INTEGERS)
BY_VECTOR(q31, INTEGERS)
BY_VECTOR(f32, SINGLES)
INVERSE(f16, HALVES)
INVERSE(f32, SINGLES)
CASE(arm_mat_ldlt_f32, SINGLES, 1, MATRIX(f32, a, side, side); MATRIX(f32, b, side, side); MATRIX(f32, out, side, side);
     TIMED(arm_mat_ldlt_f32(&a_matrix, &out_matrix, &b_matrix, state)))

/* Transforms, at the next length that exists */
#define FFT(type, data)                                                                             \
    CASE(arm_cfft_##type, data, 1, arm_cfft_instance_##type transform; uint32_t length = 16;        \
         while (length < n && length < 256) length *= 2;                                            \
         arm_cfft_init_##type(&transform, length); TIMED(arm_cfft_##type(&transform, a, round & 1, 1)))
FFT(q15, INTEGERS)
FFT(q31, INTEGERS)
FFT(f32, SINGLES)
