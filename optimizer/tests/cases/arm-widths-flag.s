@ cortex-m55 -O2 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ The file reads QC, so the clamp is a wide minimum and the narrowing does not saturate.
@ expect clamps: vectorized
	.global clamps
	.type clamps, %function
clamps:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	@ lathe: vectorize width=8
1:
	ldrsh r4, [r1], #2
	ldrsh r5, [r2], #2
	mul r4, r4, r5
	ssat r4, #16, r4, asr #15
	strh r4, [r0], #2
	subs r3, #1
	bne 1b
9:
	vmrs r0, fpscr
	pop {r4, r5, r6, r7, r8, pc}
	.size clamps, . - clamps
