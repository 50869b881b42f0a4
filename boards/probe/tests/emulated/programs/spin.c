void spin(void) {
    for (;;) __asm__ volatile("nop");
}
