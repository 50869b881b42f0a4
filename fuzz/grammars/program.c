/* Two objects with a little of all that a linker handles. */
int common;
extern __thread int counter;
int other(const char *text);

#ifdef OTHER
__thread int counter = 5;
int other(const char *text) { return text[common] + counter++; }
void *__aeabi_read_tp(void) { return 0; }
void __aeabi_unwind_cpp_pr0(void) {}
void __aeabi_unwind_cpp_pr1(void) {}
#else
extern void absent(void) __attribute__((weak));
extern const int __start_registry[];
static __thread long long zeroed;
__attribute__((used, section("registry"))) static const int entry = 30;
__attribute__((constructor(200))) static void early(void) { zeroed = other("ending"); }

int main(void) {
    if (absent)
        absent();
    return other("a shared ending") + __start_registry[0] + counter + zeroed + (int)(common * 2.5f);
}
#endif
