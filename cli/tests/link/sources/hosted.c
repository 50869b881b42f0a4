/* Uses what a linker must get right for a C library: constructors, thread-local and common data, weak symbols,
   section bounds and merged strings. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int shared_common;
static char order[4];
extern void absent(void) __attribute__((weak));
extern const int __start_registry[], __stop_registry[];
int other(const char **text);

__attribute__((used, section("registry"))) static const int first_entry = 30;
__attribute__((constructor(300))) static void late(void) { strcat(order, "b"); }
__attribute__((constructor(200))) static void early(void) { strcat(order, "a"); }
__attribute__((weak)) int overridden(void) { return 0; }

#ifndef __arm__
__thread int counter = 5;
__thread long long zeroed __attribute__((aligned(16)));
#else
int counter = 5;
long long zeroed;
#endif

int main(void) {
    const char *text;
    int sum = other(&text);
    for (const int *entry = __start_registry; entry < __stop_registry; entry++)
        sum += *entry;
    if (absent)
        absent();
    volatile double two = 2;
    size_t (*volatile length)(const char *) = strlen;
    printf("%s %d %d %d %d %.3f %s %d\n", order, sum, overridden(), shared_common, counter + (int)zeroed, sqrt(two),
           text, (int)length("a shared ending") + (length == strlen));
    exit(0);
}
