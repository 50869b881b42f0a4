@ The last product is read after the loop. One trip later its factor would be zero, which hides the load.
	.syntax unified
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	push {r4, lr}
	movs r4, #0
	rsbs r3, r3, #0
	bge 2f
1:
	cbz r3, 2f
	ldrh r4, [r1], #2
	mul r4, r4, r3
	strh r4, [r0], #2
	adds r3, #1
	b 1b
2:
	mov r0, r4
	movs r1, #0
	pop {r4, pc}
	.size fz_0_, . - fz_0_
