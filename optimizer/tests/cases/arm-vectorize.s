@ cortex-m55 -O2 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ A clamp is a saturating sum.
@ expect saturate: vectorized
	.global saturate
	.type saturate, %function
saturate:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldrsh r4, [r1], #2
	ldrsh r5, [r2], #2
	add r4, r5
	ssat r4, #16, r4
	strh r4, [r0], #2
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size saturate, . - saturate

@ Products are summed without widening.
@ expect dot: vectorized
	.global dot
	.type dot, %function
dot:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldrsb r4, [r1], #1
	ldrsb r5, [r2], #1
	mla r0, r4, r5, r0
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size dot, . - dot

@ A branch becomes a mask.
@ expect masked: vectorized
	.global masked
	.type masked, %function
masked:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r1], #4
	cmp r4, #0
	ble 2f
	str r4, [r0]
2:
	adds r0, #4
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size masked, . - masked

@ The last element is carried over.
@ expect difference: vectorized
	.global difference
	.type difference, %function
difference:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldrb r4, [r1], #1
	subs r5, r4, r2
	strb r5, [r0], #1
	mov r2, r4
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size difference, . - difference

@ Each store needs the sum so far.
@ expect running_total: needs the last one's r2
	.global running_total
	.type running_total, %function
running_total:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r1], #4
	add r2, r4
	str r2, [r0], #4
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size running_total, . - running_total

@ Each trip reads the last one's store.
@ expect feeds_itself: stored 1 trip earlier
	.global feeds_itself
	.type feeds_itself, %function
feeds_itself:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r0]
	adds r4, #1
	str r4, [r0, #4]!
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size feeds_itself, . - feeds_itself

@ It may stop early.
@ expect searches: would not pay
	.global searches
	.type searches, %function
searches:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r1], #4
	cbz r4, 9f
	str r4, [r0], #4
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size searches, . - searches

@ MVE flushes denormals.
@ expect floats: needs --fast-math
	.global floats
	.type floats, %function
floats:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	vldmia r1!, {s15}
	vadd.f32 s15, s15, s15
	vstmia r0!, {s15}
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size floats, . - floats

@ A divisor that varies has no reciprocal at hand.
@ expect divides: or that varies
	.global divides
	.type divides, %function
divides:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r1], #4
	sdiv r4, r2, r4
	str r4, [r0], #4
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size divides, . - divides

@ Its stores may go anywhere.
@ expect scatters: no known bounds
	.global scatters
	.type scatters, %function
scatters:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r1], #4
	str r2, [r0, r4]
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size scatters, . - scatters

@ Bytes cannot hold these elements.
@ expect hinted: the hint asks for
	.global hinted
	.type hinted, %function
hinted:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	@ lathe: vectorize width=16
	ldr r4, [r1], #4
	str r4, [r0], #4
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size hinted, . - hinted

@ The checks load the limit, so they come after the push that puts it there.
@ expect pushed_limit: vectorized
	.global pushed_limit
	.type pushed_limit, %function
pushed_limit:
	@ lathe: returns r0 r1 q0
	push {r2, r3}
	movs r2, #0
1:
	ldrb r3, [r1, r2]
	mvns r3, r3
	strb r3, [r0, r2]
	adds r2, r2, #1
	ldr r3, [sp]
	cmp r2, r3
	bne 1b
	add sp, sp, #8
	bx lr
	.size pushed_limit, . - pushed_limit

@ The inner loop loads an element of the outer one, and must not step its pointer.
@ expect outer_element: vectorized
	.global outer_element
	.type outer_element, %function
outer_element:
	@ lathe: returns r0 r1 q0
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
	.size outer_element, . - outer_element

@ This is no absolute value.
@ expect negated_below_five: vectorized, made a hardware loop
	.global negated_below_five
	.type negated_below_five, %function
negated_below_five:
	@ lathe: returns r0 r1 q0
1:
	ldr r3, [r1], #4
	cmp r3, #5
	it le
	rsble r3, r3, #0
	str r3, [r0], #4
	subs r2, #1
	bne 1b
	movs r0, #0
	movs r1, #0
	bx lr
	.size negated_below_five, . - negated_below_five
