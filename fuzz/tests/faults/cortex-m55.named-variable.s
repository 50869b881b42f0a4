@ A load by name reads a variable that the loop changes.
	.syntax unified
	.section .data.code, "awx"
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	push {r4, lr}
	adr r4, fz_0_level
	movs r2, #4
	str r2, [r4]
1:
	ldr r3, fz_0_level
	vldrb.8 q0, [r1], #16
	vadd.i8 q0, q0, r3
	vstrb.8 q0, [r0], #16
	str r2, [r4]
	subs r2, #1
	bne 1b
	movs r0, #0
	pop {r4, pc}
	.size fz_0_, . - fz_0_
	.balign 4
	.global fz_0_level
fz_0_level:
	.word 0
