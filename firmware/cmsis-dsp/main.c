/* Calls the functions in cases.h at many sizes. For each it prints a line of `size:hash:ticks`, in hexadecimal. */

#include "arm_math.h"
#include "arm_math_f16.h"

unsigned long lathe_clock_start(void);
unsigned long lathe_clock_since(unsigned long start);

/* Set in a build whose every instruction is logged. It makes only the calls that are measured. */
extern const uint32_t is_traced;

enum data { INTEGERS, HALVES, SINGLES, KINDS_OF_DATA };
/* Inputs of one sign show a lane past the end that is wrongly taken as zero. */
enum round { MIXED, NEGATIVE, POSITIVE, ROUNDS };
enum { BUFFERS = 4, GUARD_WORDS = 16, SMALL_WORDS = 256, LARGE_WORDS = 1152, LAST_SMALL_SIZE = 40, SLIDE_WORDS = 1024 };

static const uint32_t large_sizes[] = {64, 127, 250, 257};
static const uint32_t measured_sizes[] = {13, 64, 250};
static const uint32_t sign_bits[KINDS_OF_DATA] = {0x80808080, 0x80008000, 0x80000000};

static uint32_t pools[KINDS_OF_DATA][ROUNDS][BUFFERS * LARGE_WORDS + SLIDE_WORDS];
static uint32_t arena[BUFFERS * LARGE_WORDS] __attribute__((aligned(16)));
static uint32_t ticks;

#define COUNT(array) (sizeof array / sizeof *array)
#define TIMED(call)                            \
    unsigned long start = lathe_clock_start(); \
    call;                                      \
    ticks = lathe_clock_since(start)
#define PARAMETERS \
    void *a, void *b, void *out, void *state, uint32_t n, int round, uint32_t taps, uint32_t rows, uint32_t side

#define CASE(name, data, least, ...) \
    static void call_##name(PARAMETERS) { __VA_ARGS__; }
#include "cases.h"
CASE(nothing, INTEGERS, 0, TIMED())
#undef CASE

static const struct function {
    const char *name;
    enum data data;
    uint32_t least_size;
    void (*call)(PARAMETERS);
} functions[] = {
    /* The first line measures the clock itself. */
    {"nothing", INTEGERS, 0, call_nothing},
/* A function without the string ONLY in its name leaves no trace, so that it need not be compiled. */
#define IF_CHOSEN(name, value) (__builtin_strstr(name, ONLY) ? value : 0)
#define CASE(name, data, least, ...) {IF_CHOSEN(#name, #name), data, least, IF_CHOSEN(#name, call_##name)},
#include "cases.h"
};

static uint32_t random_word(void) {
    static uint32_t state = 1;
    state ^= state << 13;
    state ^= state >> 17;
    return state ^= state << 5;
}

/* Floats have magnitudes from 1/8 to 2. Some integers are the most negative, where saturation shows. */
static uint32_t random_datum(enum data data) {
    uint32_t bits = random_word();
    if (data == HALVES) return (bits & 0x8fff8fff) | 0x30003000;
    if (data == SINGLES) return (bits & 0x81ffffff) | 0x3e000000;
    return random_word() % 64 ? bits : 0x80000000;
}

static void fill_pools(void) {
    for (enum data data = 0; data < KINDS_OF_DATA; data++) {
        for (uint32_t i = 0; i < BUFFERS * LARGE_WORDS + SLIDE_WORDS; i++) {
            uint32_t word = random_datum(data);
            pools[data][MIXED][i] = word;
            pools[data][NEGATIVE][i] = word | sign_bits[data];
            pools[data][POSITIVE][i] = word & ~sign_bits[data];
        }
    }
}

/* Makes one call on fresh data, and adds all four buffers, with the memory around their contents, to the hash. */
static uint32_t call(const struct function *function, uint32_t n, int round, uint32_t hash) {
    uint32_t words = n <= LAST_SMALL_SIZE ? SMALL_WORDS : LARGE_WORDS;
    const uint32_t *pool = pools[function->data][round] + n * 37 % SLIDE_WORDS;
    /* The mixed round is the one that is counted, so its shapes are plain. */
    uint32_t taps = round == MIXED ? 16 : 1 + (n * 5 + round * 11) % 36;
    uint32_t side = n <= LAST_SMALL_SIZE ? 1 + (n + 13) % 14 : 4 + n / 16;
    uint32_t *first = arena + GUARD_WORDS;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < BUFFERS * words; i++) arena[i] = pool[i];
    function->call(first, first + words, first + 2 * words, first + 3 * words, n, round, taps, 4 - round, side);
    if (is_traced) return 0;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < BUFFERS * words; i++) hash = ((hash << 5 | hash >> 27) ^ arena[i]) * 0x9e3779b1;
    return hash;
}

/* Semihosting's SYS_WRITE0, since a trap for each character is slow. */
static void print(const char *text) {
    register uint32_t operation __asm__("r0") = 4;
    register const char *argument __asm__("r1") = text;
    __asm__ volatile("bkpt 0xab" : "+r"(operation) : "r"(argument) : "memory");
}

static char *append(char *end, char separator, uint32_t number) {
    *end++ = separator;
    for (int shift = 28; shift >= 0; shift -= 4) *end++ = "0123456789abcdef"[number >> shift & 15];
    *end = 0;
    return end;
}

static char *try_size(const struct function *function, uint32_t n, char *end) {
    uint32_t hash = 0;
    for (int round = ROUNDS - 1; round >= MIXED; round--) hash = call(function, n, round, hash);
    return append(append(append(end, ' ', n), ':', hash), ':', ticks);
}

static void check(const struct function *f) {
    static char line[2048];
    char *end = line;
    for (uint32_t n = f->least_size; n <= LAST_SMALL_SIZE; n++) end = try_size(f, n, end);
    for (uint32_t i = 0; i < COUNT(large_sizes); i++) end = try_size(f, large_sizes[i], end);
    print(line);
}

static void trace(const struct function *f) {
    for (uint32_t i = 0; i < COUNT(measured_sizes); i++) call(f, measured_sizes[i], MIXED, 0);
}

int main(void) {
    fill_pools();
    for (const struct function *f = functions; f < functions + COUNT(functions); f++) {
        if (!f->name) continue;
        print(f->name);
        (is_traced ? trace : check)(f);
        print("\n");
    }
    return 0;
}
