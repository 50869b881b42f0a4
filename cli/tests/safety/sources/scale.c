void scale(int *to, const int *from, int gain, int count) {
    for (int i = 0; i < count; i++)
        to[i] = from[i] * gain ^ 1;
}
