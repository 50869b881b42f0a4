@ cortex-m55 -O2 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ The vector loop puts the second case out of a byte's reach, so the table gets halfwords.
@ expect outgrown: vectorized
	.global outgrown
	.type outgrown, %function
outgrown:
	@ lathe: returns r0
	and r2, r2, #1
	tbb [pc, r2]
.Ltable:
	.byte (.Lfirst - .Ltable) / 2
	.byte (.Lsecond - .Ltable) / 2
.Lfirst:
	cmp r3, #0
	ble 9f
1:
	ldr r2, [r1], #4
	mul r2, r2, r2
	str r2, [r0], #4
	subs r3, #1
	bne 1b
9:
	.rept 118
	mul r0, r0, r1
	.endr
	bx lr
.Lsecond:
	movs r0, #1
	bx lr
	.size outgrown, . - outgrown
