@ The loop starts at the function's symbol, so its set-up must not be branched to.
	.syntax unified
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	ldrb r2, [r1], #1
	strb r2, [r0], #1
	subs r3, #1
	bgt fz_0_
	movs r0, #0
	bx lr
	.size fz_0_, . - fz_0_
