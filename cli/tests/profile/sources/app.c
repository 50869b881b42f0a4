#include <lathe.h>
#include <stdint.h>
#define APART __attribute__((noinline))

int16_t left[512], right[512];
volatile int size = 500, sum;

static inline int square(int x) { return x * x; }

APART void mix(int16_t *restrict to, const int16_t *from, int n) {
    for (int i = 0; i < n; i++)
        to[i] += from[i] >> 1; // </pre><script>document.title = "run"</script>
}

APART int chase(int n) {
    int at = 0;
    for (int i = 0; i < n; i++)
        at = left[at & 511] + square(i);
    return at;
}

APART void once(int16_t *to, int n) {
    for (int i = 0; i < n; i++) to[i] = i;
}

void kept(int *to, int n) {
    LATHE_OFF();
    for (int i = 0; i < n; i++) to[i]++;
}

void asked(int *to, int n) {
    LATHE_VECTORIZE();
    for (int i = 0; i < n; i++) to[i]++;
}

int main(void) {
    once(right, size / 50);
    for (int round = 0; round < 400; round++) {
        mix(left, right, size);
        sum += chase(size / 5);
    }
    return 0;
}
