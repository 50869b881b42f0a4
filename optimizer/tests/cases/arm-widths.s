@ cortex-m55 -O2 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ The vector loop takes whole pairs, and the scalar loop an odd element.
@ expect gain: vectorized
	.global gain
	.type gain, %function
gain:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	@ lathe: vectorize width=8
1:
	ldrsh r4, [r1], #2
	ldrsh r5, [r2], #2
	mul r4, r4, r5
	add r4, r4, #2048
	ssat r4, #16, r4, asr #12
	strh r4, [r0], #2
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size gain, . - gain

@ An even count leaves nothing for the scalar loop.
@ expect even_count: vectorized
	.global even_count
	.type even_count, %function
even_count:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	movs r3, #100
1:
	ldrsh r4, [r1], #2
	ldrsh r5, [r2], #2
	mul r4, r4, r5
	add r4, r4, #2048
	ssat r4, #16, r4, asr #12
	strh r4, [r0], #2
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size even_count, . - even_count

@ The scalar sum may wrap, so the half is added before the narrowing and not by it.
@ expect sum_may_wrap: vectorized
	.global sum_may_wrap
	.type sum_may_wrap, %function
sum_may_wrap:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	@ lathe: vectorize width=8
1:
	ldrsh r4, [r1], #2
	ldrsh r5, [r2], #2
	ldrsh r6, [r0]
	mul r4, r4, r5
	mla r4, r6, r6, r4
	add r4, r4, #16384
	ssat r4, #16, r4, asr #15
	strh r4, [r0], #2
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size sum_may_wrap, . - sum_may_wrap

@ One instruction does all of this, in narrow lanes.
@ expect q15: vectorized
	.global q15
	.type q15, %function
q15:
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
	pop {r4, r5, r6, r7, r8, pc}
	.size q15, . - q15

@ A factor has room to be shifted left, so the high half of a narrow product will do.
@ expect raised: vectorized
	.global raised
	.type raised, %function
raised:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	@ lathe: vectorize width=8
1:
	ldrb r4, [r1], #1
	movw r5, #19077
	mul r4, r4, r5
	lsrs r4, #8
	strh r4, [r0], #2
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size raised, . - raised

@ Only the low half of the shifted sum is kept, so it may be rounded as it is narrowed.
@ expect bytes: vectorized
	.global bytes
	.type bytes, %function
bytes:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	@ lathe: vectorize width=16
1:
	ldrb r4, [r1], #1
	ldrb r5, [r2], #1
	add r4, r4, r5, lsl #2
	adds r4, #4
	lsrs r4, #3
	strb r4, [r0], #1
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size bytes, . - bytes

@ Only the products are wide. The sum and its clamp are narrow.
@ expect colour: vectorized
	.global colour
	.type colour, %function
colour:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	@ lathe: vectorize width=8
1:
	ldrb r4, [r1], #1
	ldrsb r5, [r2], #1
	movw r6, #22970
	mul r5, r5, r6
	ldrsb r7, [r0]
	mov r6, #5632
	mla r5, r7, r6, r5
	add r4, r4, r5, asr #14
	usat r4, #8, r4
	strb r4, [r0], #1
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size colour, . - colour

@ Both halves are added to the total.
@ expect wide_terms: vectorized
	.global wide_terms
	.type wide_terms, %function
wide_terms:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	@ lathe: vectorize width=8
1:
	ldrsh r4, [r1], #2
	ldrsh r5, [r2], #2
	mul r4, r4, r5
	add r0, r0, r4, asr #6
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size wide_terms, . - wide_terms

@ A wide value cannot be loaded.
@ expect wide_element: no plan has the width
	.global wide_element
	.type wide_element, %function
wide_element:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	@ lathe: vectorize width=8
1:
	ldr r4, [r1], #4
	ssat r4, #16, r4, asr #12
	strh r4, [r0], #2
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size wide_element, . - wide_element

@ Nor can it be the counter.
@ expect wide_index: no plan has the width
	.global wide_index
	.type wide_index, %function
wide_index:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	@ lathe: vectorize width=8
1:
	ldrsh r4, [r1], #2
	ldrsh r5, [r2], #2
	mla r4, r4, r5, r3
	ssat r4, #16, r4, asr #12
	strh r4, [r0], #2
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size wide_index, . - wide_index

@ Nor the condition of a store.
@ expect wide_condition: no plan has the width
	.global wide_condition
	.type wide_condition, %function
wide_condition:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	@ lathe: vectorize width=8
1:
	ldrsh r4, [r1], #2
	ldrsh r5, [r2], #2
	mul r6, r4, r5
	cmp r6, #1000
	it gt
	strhgt r4, [r0]
	adds r0, #2
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size wide_condition, . - wide_condition

@ Bytes have no lanes of four times their width.
@ expect four_times: no plan has the width
	.global four_times
	.type four_times, %function
four_times:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	@ lathe: vectorize width=16
1:
	ldrb r4, [r1], #1
	ldrb r5, [r2], #1
	mul r6, r4, r5
	mla r4, r6, r6, r4
	lsrs r4, #16
	strb r4, [r0], #1
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size four_times, . - four_times

@ A loop that is run forward cannot hand an odd element to the scalar one.
@ expect backward: its scalar loop cannot finish
	.global backward
	.type backward, %function
backward:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	@ lathe: vectorize width=8
1:
	ldrsh r4, [r1], #-2
	ldrsh r5, [r2], #-2
	mul r4, r4, r5
	add r4, r4, #2048
	ssat r4, #16, r4, asr #12
	strh r4, [r0], #-2
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size backward, . - backward

@ A search has one width.
@ expect search: no plan has the width
	.global search
	.type search, %function
search:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	@ lathe: vectorize width=8
1:
	ldrsh r4, [r1], #2
	ldrsh r5, [r2], #2
	cmp r4, #0
	beq 9f
	add r4, r4, r5
	add r4, r4, r5
	asrs r4, #2
	strh r4, [r0], #2
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size search, . - search
