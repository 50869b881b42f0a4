/* Makes a compiler use most of the directives and relocations that it has. */
extern int outside(int, const char *);
extern int absent(void) __attribute__((weak));
int tentative;
static int table[64];
static __thread int per_thread = 3;
const char *const names[] = {"zero", "one", "gone"};
static const double scale = 1.0 / 3;

__attribute__((constructor)) static void prepare(void) { table[5] = outside(0, "prepare"); }

int dispatch(int choice, int *values, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
        switch (values[i] + choice) {
        case 0: sum += outside(sum, names[i & 1]); break;
        case 1: sum -= table[i & 63]; break;
        case 2: sum ^= per_thread++; break;
        case 3: sum *= 0x12345; break;
        case 4: tentative = sum; break;
        case 6: return absent ? absent() : 7;
        }
    }
    return sum;
}

int another_name(int, int *, int) __attribute__((alias("dispatch")));

__attribute__((visibility("hidden"))) double scaled(double x, int n) {
    volatile char frame[n + 700];
    frame[n] = 1;
    return x * scale + dispatch(frame[1], table, n);
}
