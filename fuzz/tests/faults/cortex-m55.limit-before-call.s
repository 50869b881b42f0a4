@ The limit is made before a call, and only the old test reads it. The count must not be taken from it once it is gone.
	.syntax unified
	.type fz_0_idle, %function
fz_0_idle:
	bx lr
	.size fz_0_idle, . - fz_0_idle

	.global fz_0_
	.type fz_0_, %function
fz_0_:
	push {r4, r5, r6, lr}
	mov r4, r0
	mov r6, r1
	add r5, r6, #32
	bl fz_0_idle
	mov r3, r6
1:	mov r2, r3
	ldmia r2!, {r0, r1}
	cmp r2, r5
	str r0, [r4]
	str r1, [r4, #4]
	mov r3, r2
	add r4, r4, #8
	bne 1b
	movs r0, #0
	pop {r4, r5, r6, pc}
	.size fz_0_, . - fz_0_
