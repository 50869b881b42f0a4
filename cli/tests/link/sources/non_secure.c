int reveal(int (*receiver)(int)), negate(int number);

static int receive(int secret) {
    return secret + 1;
}

__attribute__((section(".entry"))) int run(int step) {
    return negate(reveal(receive)) - step;
}
