#include <stdio.h>

int main(void) {
    puts("5 µs");
    return 3;
}
