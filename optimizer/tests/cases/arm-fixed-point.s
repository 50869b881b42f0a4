@ cortex-m55 -O2 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ The factor's sign is multiplied apart, since the least number squared must wrap and not saturate.
@ expect rounded_q31: vectorized
	.global rounded_q31
	.type rounded_q31, %function
rounded_q31:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r6, [r1], #4
	mov r4, #0x40000000
	movs r5, #0
	smlal r4, r5, r6, r2
	asrl r4, r5, #31
	str r4, [r0], #4
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size rounded_q31, . - rounded_q31

@ The two halves of the product are one high product.
@ expect word_by_halfword: vectorized
	.global word_by_halfword
	.type word_by_halfword, %function
word_by_halfword:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r1], #4
	ldrsh r5, [r2], #2
	asr r6, r4, #16
	uxth r4, r4
	mul r6, r6, r5
	mul r4, r4, r5
	add r4, r6, r4, asr #16
	str r4, [r0], #4
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size word_by_halfword, . - word_by_halfword

@ An amount of up to 255 is cut to what a lane takes.
@ expect invariant_shift: vectorized
	.global invariant_shift
	.type invariant_shift, %function
invariant_shift:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r1], #4
	asr r4, r4, r2
	str r4, [r0], #4
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size invariant_shift, . - invariant_shift

@ Each halfword gets a lane.
@ expect packed_sums: vectorized
	.global packed_sums
	.type packed_sums, %function
packed_sums:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r1], #4
	ldr r5, [r2], #4
	qadd16 r4, r4, r5
	str r4, [r0], #4
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size packed_sums, . - packed_sums

@ So does each byte, however it is taken out of its word.
@ expect packed_products: vectorized
	.global packed_products
	.type packed_products, %function
packed_products:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r1], #4
	ldr r5, [r2], #4
	sbfx r6, r4, #0, #8
	sbfx r7, r5, #0, #8
	mla r0, r6, r7, r0
	sbfx r6, r4, #8, #8
	sbfx r7, r5, #8, #8
	mla r0, r6, r7, r0
	sbfx r6, r4, #16, #8
	sbfx r7, r5, #16, #8
	mla r0, r6, r7, r0
	sbfx r6, r4, #24, #8
	sbfx r7, r5, #24, #8
	mla r0, r6, r7, r0
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size packed_products, . - packed_products

@ One unsigned test, and a limit made from the sign, are a clamp.
@ expect clamp_by_sign: vectorized
	.global clamp_by_sign
	.type clamp_by_sign, %function
clamp_by_sign:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	ldrsh r4, [r1], #2
	cmp r4, #255
	itt hi
	mvnhi r4, r4
	asrhi r4, r4, #31
	strb r4, [r0], #1
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size clamp_by_sign, . - clamp_by_sign

@ The reciprocal is made before the loop.
@ expect invariant_divisor: vectorized
	.global invariant_divisor
	.type invariant_divisor, %function
invariant_divisor:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r1], #4
	udiv r4, r4, r2
	str r4, [r0], #4
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size invariant_divisor, . - invariant_divisor
