@ The exit tests flags that two instructions have set.
	.syntax unified
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	push {r4-r6, lr}
	movs r4, #0
	movs r5, #0
	asrs r6, r3, #31
1:
	cmp r4, r3
	sbcs r2, r5, r6
	bge 2f
	strb r4, [r0], #1
	adds r4, #1
	adc r5, r5, #0
	b 1b
2:
	movs r0, #0
	pop {r4-r6, pc}
	.size fz_0_, . - fz_0_
