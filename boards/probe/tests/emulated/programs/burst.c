// Writes four buffers' worth to an RTT channel that drops what does not fit.

#include <string.h>

enum { TRIM = 1, BLOCK = 2 };

static volatile char buffer[1024];

volatile struct {
    char mark[16];
    int ups, downs;
    const char *name;
    volatile char *buffer;
    unsigned size, written, read, mode;
} _SEGGER_RTT = {
#ifdef AT_START
    "SEGGER RTT",
#else
    "",
#endif
    1, 0, 0, buffer, sizeof buffer, 0, 0, TRIM,
};

static void put(char letter) {
    unsigned next = (_SEGGER_RTT.written + 1) % sizeof buffer;
    while (next == _SEGGER_RTT.read)
        if (_SEGGER_RTT.mode != BLOCK) return;
    buffer[_SEGGER_RTT.written] = letter;
    _SEGGER_RTT.written = next;
}

int main(void) {
    put('0');
#ifdef LATER
    strcpy((char *)_SEGGER_RTT.mark, "SEGGER RTT");
    while (_SEGGER_RTT.read == 0) {}
#endif
    for (int count = 1; count < 4000; count++) put('0' + count % 10);
}
