// Makes `scale` fault, and walks Arm's unwind tables from the instruction that did.
#include <stdio.h>
#include <stdlib.h>
#include <unwind.h>

void scale(int *, const int *, int, int);
int main(void);

// libgcc's entry that takes the registers to start from.
struct start { unsigned flags, core[16]; };
_Unwind_Reason_Code __gnu_Unwind_Backtrace(_Unwind_Trace_Fn, void *, struct start *);

static _Unwind_Reason_Code look(_Unwind_Context *context, void *frames_left) {
    if ((_Unwind_GetRegionStart(context) | 1) == (unsigned)main) puts("reached main"), exit(0);
    return --*(int *)frames_left ? _URC_NO_REASON : _URC_END_OF_STACK;
}

__attribute__((used)) static void on_fault(const unsigned *stacked, unsigned exception_return) {
    enum { PC = 6, STATUS = 7, WITHOUT_FLOATS = 1 << 4, REALIGNED = 1 << 9 };
    unsigned words = (exception_return & WITHOUT_FLOATS ? 8 : 26) + !!(stacked[STATUS] & REALIGNED);
    // The unwinder takes LR for a return address, and looks just before it.
    struct start start = {.core = {[13] = (unsigned)(stacked + words), stacked[PC] + 2, stacked[PC]}};
    __gnu_Unwind_Backtrace(look, &(int){2}, &start);
    exit(1);
}

__attribute__((naked)) static void hard_fault(void) { __asm__("mov r0, sp; mov r1, lr; b on_fault"); }

int main(void) {
    static void (*table[4])(void) __attribute__((aligned(512))) = {[3] = hard_fault};
    static int data[64];
    *(void *volatile *)0xe000ed08 = table;
    scale(data, (const int *)0xf1000000, 3, 64);
    return 2;
}
