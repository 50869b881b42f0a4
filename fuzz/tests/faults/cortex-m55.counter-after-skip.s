@ `wls` does not write LR when it skips its loop, so the second count is not zero.
	.syntax unified
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	push {r4, lr}
	cmp r3, #0
	blt 4f
	mov lr, #5
	wls lr, r3, 2f
1:
	strb r3, [r2], #1
	le lr, 1b
	b 4f
2:
	add r4, lr, #2
3:
	ldrb r12, [r1], #1
	add r12, #1
	strb r12, [r0], #1
	subs r4, #1
	bne 3b
4:
	movs r0, #0
	pop {r4, pc}
	.size fz_0_, . - fz_0_
