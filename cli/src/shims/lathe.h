/* Hints for Lathe from C and C++. Each is a statement that leaves a comment in the assembly, and no code. */
#ifndef LATHE_H
#define LATHE_H

#if defined __arm__
#define LATHE_HINT(text) __asm__ __volatile__("@ lathe: " text ::)
#elif defined __riscv || defined __powerpc__
#define LATHE_HINT(text) __asm__ __volatile__("# lathe: " text ::)
#else
#define LATHE_HINT(text) ((void)0)
#endif

/* Leave alone the function that this is in, and any that it is inlined into. */
#define LATHE_OFF() LATHE_HINT("off")

/* Vectorize the next loop whatever the cost. Its memory is ordinary, apart from what is declared volatile. */
#define LATHE_VECTORIZE() LATHE_HINT("vectorize")

/* The same with this many lanes in 128 bits. */
#define LATHE_VECTORIZE_WIDTH(lanes) LATHE_HINT("vectorize width=" #lanes)

#endif
