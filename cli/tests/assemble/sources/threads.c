// Reaches data and functions in each of the ways that have a relocation operator of their own.

__thread int defined;
extern __thread long imported;
static __thread char bytes[9];
extern int table[], outside(int);

static __attribute__((noinline)) int inside(int x) { return outside(x) + table[3]; }

int sum(int i) { return defined + imported + bytes[i]++ + inside(i) + inside(defined); }
int other_name(int) __attribute__((alias("sum")));

int choose(int x) {
    switch (x) {
    case 0: return outside(3);
    case 1: return other_name(7);
    case 2: return outside(9) + 1;
    case 3: return table[1];
    case 4: return 11;
    case 5: return outside(0) * 1.5;
    }
    return 0;
}
