@ What people write for Arm, and compilers do not.
	.syntax unified
	.thumb
	.macro copy to, from
	.if \to != \from
	mov \to, \from
	.endif
	.endm
total	.dn d1
	.type first, %function
first:	copy r0, r0
	copy r0, r1
1$:	ldr r0, [r1, +r2]
	mov %r0, %r1
	vadd.f64 total, total, total
	movw r0, #:lower16:#elsewhere
	bne 1$
	.global second
	.thumb_func
second:	b 1$
	fstmfdx sp!, {d8-d9}
	fmrx r15, fpscr
	fsltod d0, #3
	vmrs r0, fpcxt_ns
1$:	ldr r0, =0x12345678
	vldr d0, =0x123456789abcdef0
	ldr r1, =elsewhere
	ldr r2, =0x9abcdef0
	vldr d1, =0x123456789abcdef0
	vldr s0, =0x3f800000
	vldr d2, =0xc004000000000000
	ldr r3, =$7
	.ltorg
	.thumb_func
third:	bx lr
	.align 8
	.weak fourth
table:	.word first - table, second - table, third - table, fourth - table, table - first, (fifth - table) * 2
fourth:	nop
	.type fifth, %function
fifth:	bx lr
	.word fifth - table + 4

	.section .sdata
	.word 1
	.data
	.set negative, -1
	.sleb128 0xffffffffffffffff, -1, 1 << 63, ~0, 0 - 1, 0x7fffffffffffffff + 1, negative, -3 * 4
	.octa 1 << 63, -(2), (0xffffffffffffffff), 5 - 3
