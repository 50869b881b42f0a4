/* Runs each kernel at many sizes, and checks it against a definition that Lathe never rewrites.
 *
 * A line of output gives a kernel's name, its verdict, a hash of all that it computed, and the clock's ticks for its
 * last and longest call. The status is the number of kernels that were wrong.
 */

#include "kernels.h"

void lathe_putchar(char c);
unsigned long lathe_clock_start(void);
unsigned long lathe_clock_since(unsigned long start);

enum { LONGEST = 250, TAPS = 21, ROOM = LONGEST + TAPS + 32, GAIN = -23170 };

typedef union {
    int8_t i8[ROOM];
    uint8_t u8[ROOM];
    int16_t i16[ROOM];
    int32_t i32[ROOM];
    uint32_t u32[ROOM];
    float f32[ROOM];
} Buffer;

/* The part of `out` that a kernel does not own must stay as it is in `expected`. */
static Buffer a, b, out, expected;
static unsigned long ticks;
static uint32_t seed = 1;

#define TIMED(call)                                \
    do {                                           \
        unsigned long start = lathe_clock_start(); \
        call;                                      \
        ticks = lathe_clock_since(start);          \
    } while (0)

/* Each check fills `expected`, and lets the kernel fill `out`. */
typedef void Kernel(void);
typedef void Check(Kernel *kernel, int n);

static void check_add(Kernel *kernel, int n) {
    for (int i = 0; i < n; i++) expected.u32[i] = a.u32[i] + b.u32[i];
    TIMED(((typeof(add_i32) *)kernel)(out.i32, a.i32, b.i32, n));
}

static void check_scale(Kernel *kernel, int n) {
    for (int i = 0; i < n; i++) expected.i16[i] = a.i16[i] * GAIN >> 15;
    TIMED(((typeof(scale_q15) *)kernel)(out.i16, a.i16, GAIN, n));
}

static void check_relu(Kernel *kernel, int n) {
    for (int i = 0; i < n; i++) expected.u8[i] = a.u8[i] & 0x80 ? 0 : a.u8[i];
    TIMED(((typeof(relu_i8) *)kernel)(out.i8, a.i8, n));
}

static void check_axpy(Kernel *kernel, int n) {
    for (int i = 0; i < n; i++) {
        /* Numbers from 1 to 2. */
        a.u32[i] = a.u32[i] >> 9 | 0x3f800000;
        out.u32[i] = b.u32[i] >> 9 | 0x3f800000;
        expected.f32[i] = out.f32[i] + 0.3f * a.f32[i];
    }
    TIMED(((typeof(axpy_f32) *)kernel)(out.f32, a.f32, 0.3f, n));
}

static uint32_t products(const int16_t *left, const int16_t *right, int n) {
    uint32_t sum = 0;
    while (n--) sum += left[n] * right[n];
    return sum;
}

static void check_dot(Kernel *kernel, int n) {
    expected.u32[0] = products(a.i16, b.i16, n);
    TIMED(out.i32[0] = ((typeof(dot_q15) *)kernel)(a.i16, b.i16, n));
}

static void check_sum(Kernel *kernel, int n) {
    expected.u32[0] = 0;
    for (int i = 0; i < n; i++) expected.u32[0] += a.u8[i];
    TIMED(out.u32[0] = ((typeof(sum_u8) *)kernel)(a.u8, n));
}

static void check_peak(Kernel *kernel, int n) {
    expected.i32[0] = INT32_MIN;
    for (int i = 0; i < n; i++)
        if (a.i32[i] > expected.i32[0]) expected.i32[0] = a.i32[i];
    TIMED(out.i32[0] = ((typeof(peak_i32) *)kernel)(a.i32, n));
}

static void check_fir(Kernel *kernel, int n) {
    for (int i = 0; i < n; i++) expected.i16[i] = products(a.i16 + i, b.i16, TAPS) >> 15;
    TIMED(((typeof(fir_q15) *)kernel)(out.i16, a.i16, b.i16, TAPS, n));
}

#define TEST(check, kernel) {#kernel, check, (Kernel *)kernel}

static const struct Test {
    const char *name;
    Check *check;
    Kernel *kernel;
} tests[] = {
    TEST(check_add, add_i32),
    TEST(check_scale, scale_q15),
    TEST(check_relu, relu_i8),
    TEST(check_axpy, axpy_f32),
    TEST(check_dot, dot_q15),
    TEST(check_sum, sum_u8),
    TEST(check_peak, peak_i32),
    TEST(check_fir, fir_q15),
#ifdef __ARM_FEATURE_MVE
    TEST(check_add, add_i32_helium),
    TEST(check_relu, relu_i8_helium),
    TEST(check_axpy, axpy_f32_helium),
    TEST(check_dot, dot_q15_helium),
    TEST(check_fir, fir_q15_helium),
#endif
    TEST(check_add, add_i32_hand),
    TEST(check_sum, sum_u8_hand),
};

static const uint8_t sizes[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, LONGEST};

static uint32_t random_word(void) {
    seed ^= seed << 13;
    seed ^= seed >> 17;
    return seed ^= seed << 5;
}

static void print(const char *text) {
    while (*text) lathe_putchar(*text++);
}

static void print_number(uint32_t number) {
    if (number >= 10) print_number(number / 10);
    lathe_putchar('0' + number % 10);
}

static int passes(const struct Test *test) {
    uint32_t hash = 0, differences = 0;
    for (unsigned size = 0; size < sizeof sizes; size++) {
        for (int i = 0; i < ROOM; i++) {
            a.u32[i] = random_word();
            b.u32[i] = random_word();
            out.u32[i] = expected.u32[i] = random_word();
        }
        test->check(test->kernel, sizes[size]);
        for (int i = 0; i < ROOM; i++) {
            differences |= out.u32[i] ^ expected.u32[i];
            hash = hash * 31 + out.u32[i];
        }
    }
    print(test->name);
    print(differences ? " WRONG hash " : " ok hash ");
    print_number(hash);
    print(" ticks ");
    print_number(ticks);
    print("\n");
    return !differences;
}

int main(void) {
    int wrong = 0;
    for (unsigned i = 0; i < sizeof tests / sizeof *tests; i++) wrong += !passes(&tests[i]);
    print(wrong ? "FAIL\n" : "PASS\n");
    return wrong;
}
