int shared_common;
#ifndef __arm__
extern __thread int counter;
#else
extern int counter;
#endif

__attribute__((used, section("registry"))) static const int second_entry = 12;

int overridden(void) { return 1; }

int other(const char **text) {
    *text = "ending";
    shared_common = 7;
    return counter++;
}
