@ An unsigned byte is never less than this limit, though it is lower.
	.syntax unified
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	movs r2, #0
	mvn r12, #4
1:
	ldrb r3, [r1], #1
	strb r3, [r0], #1
	adds r2, #1
	uxtb r2, r2
	cmp r2, r12
	blt 1b
	movs r0, #0
	bx lr
	.size fz_0_, . - fz_0_
