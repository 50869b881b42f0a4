@ With -mlong-calls, GCC keeps registers across a call through a register.
	.syntax unified
	.type fz_0_copy, %function
fz_0_copy:
1:
	ldr r2, [r1], #4
	str r2, [r0], #4
	subs r3, #1
	bne 1b
	bx lr
	.size fz_0_copy, . - fz_0_copy

	.global fz_0_
	.type fz_0_, %function
fz_0_:
	push {r4, lr}
	movs r3, #12
	mov r12, #77
	ldr r4, =fz_0_copy
	blx r4
	mov r0, r12
	pop {r4, pc}
	.size fz_0_, . - fz_0_
