@ The inner loop loads the outer loop's element under a mask of its own.
	.syntax unified
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	push {r4-r8, lr}
	cmp r3, #0
	ble 9f
1:
	mov r4, r1
	movs r5, #0
	movs r6, #9
2:
	ldr r7, [r4], #4
	cmp r7, #0
	it gt
	ldrgt r7, [r2]
	add r5, r5, r7
	subs r6, r6, #1
	bne 2b
	str r5, [r0], #4
	adds r1, r1, #4
	adds r2, r2, #4
	subs r3, r3, #1
	bne 1b
9:
	movs r0, #0
	pop {r4-r8, pc}
	.size fz_0_, . - fz_0_
