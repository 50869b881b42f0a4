/* Gives half of the AN547's memory to a non-secure image, calls it, and serves its calls. */
#include <arm_cmse.h>
#include <stdint.h>

typedef int __attribute__((cmse_nonsecure_call)) Callback(int);
extern char gateways_start[], gateways_end[];

enum { NON_SECURE = 1, CALLABLE = 3, SECRET = 1234 };

static void semihost(int operation, uintptr_t argument) {
    register int r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void attribute(int region, uintptr_t start, uintptr_t end, int kind) {
    volatile uint32_t *sau = (uint32_t *)0xe000edd0;
    sau[2] = region;
    sau[3] = start;
    sau[4] = (end - 32) | kind;
    sau[0] = 1;
}

int __attribute__((cmse_nonsecure_entry)) reveal(Callback *receiver) {
    return cmse_nonsecure_caller() ? receiver(SECRET) : -1;
}

int __attribute__((cmse_nonsecure_entry)) negate(int number) {
    return -number;
}

void reset(void) {
    attribute(0, 0x40000, 0x80000, NON_SECURE);
    attribute(1, 0x20040000, 0x20080000, NON_SECURE);
    attribute(2, (uintptr_t)gateways_start, (uintptr_t)gateways_end, CALLABLE);
    *(volatile uint32_t *)0x50080014 = 1; /* NSCCFG: code memory may be non-secure callable. */
    __asm__ volatile("msr msp_ns, %0; dsb; isb" : : "r"(0x20080000) : "memory");
    int answer = ((Callback *)0x40000)(1);
    semihost(4, (uintptr_t)(answer == -(SECRET + 1) - 1 ? "called back with the secret\n" : "wrong answer\n"));
    semihost(0x18, 0x20026);
}
