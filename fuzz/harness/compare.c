// Calls each pair of functions on the same inputs and prints a line for the pair: its number, then a verdict.
#include <stddef.h>
#include <stdint.h>

typedef unsigned long word;
typedef uint32_t __attribute__((may_alias)) chunk;

enum { REGION = 8192, MARGIN = 64, BUFFERS = 3, ARGUMENTS = 6, TRIALS = 72, OUT = 32 };
enum content { INTEGERS, FLOATS, DOUBLES };
enum result { NOTHING, INT32, INT64, FLOAT, DOUBLE };

// The next two are laid out by machine.rs.
struct buffer { long content, align, per_count, extra; };
struct pair {
    word original, rewritten, number, result;
    long least, most, needs_exact_floats, is_restricted, slots[ARGUMENTS];
    struct buffer buffers[BUFFERS];
};
extern const struct pair pairs[];

// The target's assembly file knows these offsets.
struct call {
    union { double wide; float narrow; } real, real_result;
    word arguments[ARGUMENTS], results[2];
    union { word words[96]; double align; } kept;
};
// Returns zero unless the function faults or outlasts the watchdog.
int invoke(word function, struct call *);
void prepare_machine(char *arena, word region, word spacing);
// Returns whether it had run out.
int restart_watchdog(void);
void print(const char *, word length);

#ifdef __arm__
enum { SPACING = 2 * REGION };
#else
enum { SPACING = 65536 };
#endif
// Each buffer has a region with inaccessible memory on both sides.
static char arena[2 * BUFFERS + 1][SPACING] __attribute__((aligned(SPACING)));

enum { RANDOM, EDGES, SMALL, WHOLE_FLOATS, WILD_FLOATS, WHOLE_DOUBLES, WILD_DOUBLES, POOLS };
static union { uint8_t bytes[2 * REGION]; chunk chunks[REGION / 2]; float floats[REGION / 2];
               double doubles[REGION / 4]; uint64_t bits[REGION / 4]; } pools[POOLS];
static chunk expected[BUFFERS][REGION / 4], out[OUT] __attribute__((aligned(16))), expected_out[OUT];
// Registers start from this.
chunk noise[1024] __attribute__((aligned(16)));

void *memset(void *to, int value, size_t size) {
    for (char *at = to; size--;) *at++ = value;
    return to;
}

void *memcpy(void *to, const void *from, size_t size) {
    for (size_t at = 0; at < size; at++) ((char *)to)[at] = ((const char *)from)[at];
    return to;
}

void *memmove(void *to, const void *from, size_t size) {
    if ((word)to - (word)from >= size) return memcpy(to, from, size);
    while (size--) ((char *)to)[size] = ((const char *)from)[size];
    return to;
}

#ifdef __arm__
// Clang calls these instead.
void __aeabi_memset(void *to, size_t size, int value) { memset(to, value, size); }
void __aeabi_memclr(void *to, size_t size) { memset(to, 0, size); }
void __aeabi_memcpy(void *to, const void *from, size_t size) { memcpy(to, from, size); }
void __aeabi_memmove(void *to, const void *from, size_t size) { memmove(to, from, size); }
#define ALIGNED(name) __typeof(name) name##4 __attribute__((alias(#name))), name##8 __attribute__((alias(#name)))
ALIGNED(__aeabi_memset);
ALIGNED(__aeabi_memclr);
ALIGNED(__aeabi_memcpy);
ALIGNED(__aeabi_memmove);
#endif

// These are here so that a generated file does not show that anything reads the flags.
#ifdef __riscv
void clear_float_flags(void) { __asm__ volatile("fsflags zero"); }
int32_t float_flags(void) {
    word flags;
    __asm__ volatile("frflags %0" : "=r"(flags));
    return flags;
}
#elif defined __powerpc64__
void clear_float_flags(void) { __builtin_mtfsf(0xff, 0); }
// Invalid, overflow, underflow, division by zero and inexact. In QEMU one lane's overflow hides another's underflow.
int32_t float_flags(void) {
    int32_t flags = (union { double real; uint64_t bits; }){__builtin_mffs()}.bits >> 25 & 31;
    return flags | (flags & 8) >> 1;
}
#endif

static uint32_t state = 1;
static uint32_t roll(void) {
    state = state * 747796405u + 2891336453u;
    uint32_t mixed = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
    return mixed >> 22 ^ mixed;
}
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) (array)[roll() % COUNT(array)]

static int is_quiet;

static void say(const char *text) {
    word length = 0;
    while (text[length]) length++;
    if (!is_quiet) print(text, length);
}

static void say_number(const char *label, word value) {
    char digits[20] = {0}, *at = digits + 19;
    do *--at = "0123456789abcdef"[value & 15]; while (value >>= 4);
    say(label), say(at);
}

static void fill_pools(void) {
    static const uint32_t edges[] = {0, 0, ~0u, ~0u, 1, 0x80000000, 0x80000000, 0x7fffffff, 0x80008000, 0x7fff7fff,
                                     0x80808080, 0x7f7f7f7f, 0xffff, 0x8000, 0xff, 0x7fff8000, 0x01010101};
    static const uint32_t floats[] = {0, 0x80000000, 1, 0x80000003, 0x7f800000, 0xff800000, 0x7fc00000, 0x4f000000};
    static const uint64_t doubles[] = {0, 1ull << 63, 1, 0x7ffull << 52, 0xfffull << 52, 0xfffull << 51};
    for (int at = 0; at < REGION / 2; at++) {
        pools[RANDOM].chunks[at] = roll();
        pools[EDGES].chunks[at] = PICK(edges);
        pools[SMALL].chunks[at] = roll() % 3 ? roll() % 12 - 4 : roll() & 0x03030303;
        pools[WHOLE_FLOATS].floats[at] = pools[WHOLE_DOUBLES].doubles[at / 2] = (int)(roll() % 9) - 4;
        pools[WILD_FLOATS].floats[at] = pools[WILD_DOUBLES].doubles[at / 2] = (int)roll() / 7654321.0;
        if (roll() % 16 == 0) pools[WILD_FLOATS].chunks[at] = PICK(floats);
        if (roll() % 16 == 0) pools[WILD_DOUBLES].bits[at / 2] = PICK(doubles);
    }
    for (word at = 0; at < COUNT(noise); at++) noise[at] = roll();
}

// The memory that is set before a call and compared after it.
struct window { chunk *start; const chunk *source; long chunks; char *pointer; };

static long extent(const struct buffer *buffer, long count) {
    long size = buffer->per_count * (count < 0 ? 0 : count) + buffer->extra;
    return size < 0 ? 0 : size;
}

static void place(const struct pair *pair, long count, struct window windows[BUFFERS]) {
    static const int distances[] = {0, 0, 0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64};
    int overlaps = roll() % 5 < 2 && !pair->needs_exact_floats && !pair->is_restricted, integers = roll() % 4 % 3;
    int wild = roll() % 2 && !pair->needs_exact_floats;
    long first = 0;
    for (int number = 0; number < BUFFERS; number++) {
        const struct buffer *buffer = &pair->buffers[number];
        long size = extent(buffer, count), region = number, start;
        if (!overlaps) {
            start = roll() % 4 ? REGION - size : roll() % 2 * (roll() % 32);
        } else if (number == 0) {
            start = first = (REGION - size) / 2 & -buffer->align;
        } else {
            long apart = roll() % 4 ? PICK(distances) * buffer->align
                                    : (roll() % 2 ? size : extent(pair->buffers, count)) - roll() % 3 * buffer->align;
            start = first + (roll() % 2 ? apart : -apart);
            region = roll() % 3 ? 0 : number;
        }
        start = (start < 0 ? 0 : start > REGION - size ? REGION - size : start) & -buffer->align;
        long low = (start < MARGIN ? 0 : start - MARGIN) & -8, high = start + size + MARGIN;
        int pool = buffer->content == INTEGERS ? integers : WHOLE_FLOATS + 2 * (buffer->content - FLOATS) + wild;
        char *base = arena[2 * region + 1];
        windows[number] = (struct window){(chunk *)(base + low), pools[pool].chunks + roll() % (REGION / 8) * 2,
                                          ((high > REGION ? REGION : high) - low) / 4, base + start};
    }
}

static void copy(chunk *to, const chunk *from, long chunks) {
    for (long at = 0; at < chunks; at++) to[at] = from[at];
}

static int run(word function, struct call *call, const struct window windows[BUFFERS]) {
    for (int at = 0; at < BUFFERS; at++) copy(windows[at].start, windows[at].source, windows[at].chunks);
    copy(out, noise, OUT);
    return invoke(function, call);
}

static int differs(const char *what, const void *before, const void *after, long chunks, long origin) {
    const chunk *old = before, *new = after;
    for (long at = 0; at < chunks; at++) {
        if (old[at] == new[at]) continue;
        say(" differs: "), say(what), say_number(" at byte 0x", 4 * at - origin);
        say_number(" was 0x", old[at]), say_number(", is 0x", new[at]);
        return 1;
    }
    return 0;
}

static int results_differ(word kind, struct call *before, struct call *after) {
    if (kind == INT32 || kind == INT64)
        return differs("the result", before->results, after->results, kind == INT64 ? 2 : sizeof(word) / 4, 0);
#ifdef __arm__
    long chunks = kind == DOUBLE ? 2 : 1;
#else
    long chunks = 2;
#endif
    return kind != NOTHING && differs("the result", &before->real_result, &after->real_result, chunks, 0);
}

// A recurrence can grow whole numbers until their sums round, and the order of additions then shows.
static int has_large_floats(const struct pair *pair, const struct window windows[BUFFERS]) {
    for (int number = 0; number < BUFFERS; number++) {
        long content = pair->buffers[number].content, is_double = content == DOUBLES;
        for (long at = is_double; content != INTEGERS && at < windows[number].chunks; at += 1 + is_double)
            if ((windows[number].start[at] & 0x7fffffff) > (is_double ? 0x41300000 : 0x49800000)) return 1;
    }
    return 0;
}

enum outcome { SAME, DIFFERENT, ORIGINAL_FAULTS, INEXACT };
static struct call before, after;

// trace.c watches for calls of these.
__attribute__((noipa)) void trace_original(void) {}
__attribute__((noipa)) void trace_rewritten(void) {}
__attribute__((noipa)) void trace_compare(void) {}

// Both versions must get the same stack pointer, so this may not be split.
__attribute__((noipa)) static enum outcome run_both(const struct pair *pair, const struct window windows[BUFFERS]) {
    static const char *const names[] = {"d", "a", "b"};
    restart_watchdog();
    trace_original();
    if (run(pair->original, &before, windows)) return ORIGINAL_FAULTS;
    if (pair->needs_exact_floats && has_large_floats(pair, windows)) return INEXACT;
    for (int at = 0; at < BUFFERS; at++) copy(expected[at], windows[at].start, windows[at].chunks);
    copy(expected_out, out, OUT);
    restart_watchdog();
    trace_rewritten();
    if (run(pair->rewritten, &after, windows)) return say(" differs: it faults or hangs"), DIFFERENT;
    for (int at = 0; at < BUFFERS; at++) {
        long origin = windows[at].pointer - (char *)windows[at].start;
        if (differs(names[at], expected[at], windows[at].start, windows[at].chunks, origin)) return DIFFERENT;
    }
    return differs("out", expected_out, out, OUT, 0) || results_differ(pair->result, &before, &after) ||
           differs("the record of kept registers", &before.kept, &after.kept, sizeof before.kept / 4, 0);
}

// A function that strays from its windows sees what the last call left, so a difference must survive this.
static void widen_to_regions(struct window windows[BUFFERS]) {
    static chunk snapshots[BUFFERS][REGION / 4];
    for (int at = 0; at < BUFFERS; at++) copy(windows[at].start, windows[at].source, windows[at].chunks);
    for (int at = 0; at < BUFFERS; at++) {
        chunk *region = (chunk *)((word)windows[at].start & -(word)SPACING);
        copy(snapshots[at], region, REGION / 4);
        windows[at] = (struct window){region, snapshots[at], REGION / 4, windows[at].pointer};
    }
}

static void compare(const struct pair *pair) {
    static const long counts[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 47, 63, 64, 65, -1, -7};
    static const long large[] = {100, 127, 128, 129, 255, 256, 257, 300};
    static const int32_t scalars[] = {0, 1, 2, 3, -1, -2, 7, 8, 15, 16, 31, 32, 33, 127, 128, 255, 256, 32767, -32768,
                                      65535, INT32_MAX, INT32_MIN, INT32_MAX - 5, INT32_MIN + 5, -9};
    int completed = 0, faults = 0;
    state = pair->number;
    for (int trial = 0; trial < TRIALS && faults < 24; trial++) {
        long count = trial < 2 * (int)COUNT(counts) ? counts[trial / 2] : trial % 4 ? (long)(roll() % 70) : PICK(large);
        count = count < pair->least ? pair->least : count > pair->most ? pair->most : count;
        int32_t scalar = roll() % 3 ? PICK(scalars) : (int32_t)roll();
        struct window windows[BUFFERS];
        place(pair, count, windows);
        // A negative count can be taken for a huge one. The tracer gives no second chance, so it gets whole regions.
        if (count < 0) widen_to_regions(windows);
        word values[ARGUMENTS] = {[3] = count, scalar, (word)out};
        for (int at = 0; at < BUFFERS; at++) values[at] = (word)windows[at].pointer;
        for (int at = 0; at < ARGUMENTS; at++)
            before.arguments[pair->slots[at]] = after.arguments[pair->slots[at]] = values[at];
        before.real.narrow = after.real.narrow = (int)(roll() % 9) - 4;
        is_quiet = 1;
        enum outcome outcome = run_both(pair, windows);
        is_quiet = 0;
        if (outcome == DIFFERENT) widen_to_regions(windows), outcome = run_both(pair, windows);
        if (outcome == DIFFERENT) {
            say_number("; d=0x", values[0]), say_number(" a=0x", values[1]), say_number(" b=0x", values[2]);
            say_number(" n=0x", count), say_number(" k=0x", (uint32_t)scalar);
            return;
        }
        if (outcome == SAME) trace_compare();
        completed += outcome == SAME;
        // A hang takes long, so few are allowed.
        if (outcome == ORIGINAL_FAULTS) faults += restart_watchdog() ? 8 : 1;
    }
    say(completed ? " same" : " untested");
}

void compare_all(void) {
    fill_pools();
    prepare_machine(arena[0], REGION, SPACING);
    for (const struct pair *pair = pairs; pair->original; pair++) {
        say_number("", pair->number);
        compare(pair);
        say("\n");
    }
}

#ifdef __arm__
#define REGISTER(address) (*(volatile word *)(address))
long semihost(word operation, const void *argument);

extern char writable_start[];
enum access { READ_WRITE = 2, READ_ONLY = 6 };

static void allow(word number, word start, word size, enum access access) {
    REGISTER(0xe000ed98) = number;
    REGISTER(0xe000ed9c) = start | access;
    REGISTER(0xe000eda0) = (start + size - 32) | 1;
}

void prepare_machine(char *start, word region, word spacing) {
    word data = (word)writable_start, end = (word)start + sizeof arena;
    // A wild pointer must not change the vector table, which lies below the code, or the functions yet to be run.
    allow(0, 0x21000000, data - 0x21000000, READ_ONLY);
    allow(1, data, (word)start - data, READ_WRITE);
    allow(2, end, 0x30000000 - end, READ_WRITE);
    for (word at = 0; at < BUFFERS; at++) allow(3 + at, (word)start + (2 * at + 1) * spacing, region, READ_WRITE);
    REGISTER(0xe000edc0) = 0x44;
    REGISTER(0xe000ed94) = 1;
    REGISTER(0xe000e014) = 0xffffff;
    REGISTER(0xe000e010) = 7;
}

int restart_watchdog(void) {
    int has_run_out = REGISTER(0xe000e010) >> 16 & 1;
    REGISTER(0xe000e018) = 0;
    return has_run_out;
}

void print(const char *text, word length) {
    (void)length;
    semihost(4, text);
}
#else
#ifdef __riscv
enum { WRITE = 64, PROTECT = 226, SIGNAL_ACTION = 134, SET_TIMER = 103 };
#else
enum { WRITE = 4, PROTECT = 125, SIGNAL_ACTION = 173, SET_TIMER = 104 };
#endif
long system_call(word, word, word, word, word number);
void recover(void);

void prepare_machine(char *start, word region, word spacing) {
    // Illegal instruction, trap, bus error, bad access, and the timer of processor time.
    static const word signals[] = {4, 5, 7, 11, 26};
    // The handler never returns, so its signal must not be blocked.
    static const word action[8] = {(word)recover, 0x40000000};
    system_call((word)start, sizeof arena, 0, 0, PROTECT);
    for (word at = 0; at < BUFFERS; at++) system_call((word)start + (2 * at + 1) * spacing, region, 3, 0, PROTECT);
    for (word at = 0; at < COUNT(signals); at++) system_call(signals[at], (word)action, 0, 8, SIGNAL_ACTION);
}

int restart_watchdog(void) {
    static const word timer[8] = {0, 0, 0, 100000};
    word old[8] = {0};
    system_call(1, (word)timer, (word)old, 0, SET_TIMER);
    return !old[3];
}

void print(const char *text, word length) { system_call(2, (word)text, length, 0, WRITE); }
#endif
