#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <vector>

struct Guard {
    ~Guard() { std::printf("unwound "); }
};

__attribute__((noinline)) static int pick(const std::vector<int> &values, int index) {
    Guard guard;
    return values.at(index);
}

int main() {
    try {
        pick({1, 2}, 5);
    } catch (const std::out_of_range &) {
        std::printf("caught\n");
    }
    std::exit(0);
}
