struct Guard {
    Guard();
    ~Guard();
};
void risky(int);

template <class T> __attribute__((noinline)) T guarded(T x) {
    Guard guard;
    risky(x);
    return x;
}

int catcher(int x) {
    try {
        return guarded(x) + guarded<double>(x);
    } catch (int code) {
        return code;
    } catch (...) {
        throw 5;
    }
}
