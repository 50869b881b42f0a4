@ cortex-m55 -O2 --ordinary-memory --fast-math
	.syntax unified
	.thumb
	.text

@ Two streams of one stride may interleave.
@ expect butterfly: vectorized
	.global butterfly
	.type butterfly, %function
butterfly:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r0]
	ldr r5, [r1]
	add r6, r4, r5
	sub r4, r4, r5
	mul r6, r6, r6
	mul r4, r4, r4
	str r6, [r0]
	str r4, [r1]
	add r0, r2
	add r1, r2
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size butterfly, . - butterfly

@ The last byte of a pixel may be the first of the next, so it is stored first.
@ expect padded_pixels: vectorized
	.global padded_pixels
	.type padded_pixels, %function
padded_pixels:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	ldrb r4, [r1], #1
	strb r4, [r0]
	add r5, r4, r4, lsl #1
	lsr r5, r5, #2
	strb r5, [r0, #1]
	mul r5, r4, r4
	lsr r5, r5, #8
	strb r5, [r0, #2]
	add r0, r2
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size padded_pixels, . - padded_pixels

@ Lanes that meet are stored in order.
@ expect scatter: vectorized
	.global scatter
	.type scatter, %function
scatter:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	ldrb r4, [r1], #1
	ldr r5, [r2], #4
	mul r5, r5, r5
	str r5, [r0, r4, lsl #2]
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size scatter, . - scatter

@ A gather would miss what the lane before has stored.
@ expect histogram: it stored 1 trip earlier
	.global histogram
	.type histogram, %function
histogram:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	ldrb r4, [r1], #1
	ldr r5, [r0, r4, lsl #2]
	adds r5, #1
	str r5, [r0, r4, lsl #2]
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size histogram, . - histogram

@ The count comes from a division.
@ expect variable_step: vectorized
	.global variable_step
	.type variable_step, %function
variable_step:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	movs r6, #0
1:
	ldr r4, [r0, r6, lsl #2]
	mul r5, r4, r4
	mla r5, r5, r4, r1
	eor r5, r5, r5, lsr #7
	str r5, [r0, r6, lsl #2]
	add r6, r2
	cmp r6, r3
	blt 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size variable_step, . - variable_step

@ The scalar loop makes the last trip, and with it the store to one address.
@ expect last_value: vectorized
	.global last_value
	.type last_value, %function
last_value:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r1], #4
	mul r4, r4, r4
	str r4, [r0], #4
	str r4, [r2]
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size last_value, . - last_value

@ That store cannot wait if the loop reads it.
@ expect total_in_memory: it stores to one address
	.global total_in_memory
	.type total_in_memory, %function
total_in_memory:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r1], #4
	ldr r5, [r2]
	add r4, r5
	str r4, [r2]
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size total_in_memory, . - total_in_memory

@ A loop that does the same to three fields is rolled up.
@ expect three_fields: vectorized
	.global three_fields
	.type three_fields, %function
three_fields:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	ldrh r4, [r1, #0]
	add r4, r2
	strh r4, [r0, #0]
	ldrh r4, [r1, #2]
	add r4, r2
	strh r4, [r0, #2]
	ldrh r4, [r1, #4]
	add r4, r2
	strh r4, [r0, #4]
	adds r0, #6
	adds r1, #6
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size three_fields, . - three_fields

@ Each lane of the vector is a sum of its own.
@ expect built_on_the_stack: vectorized
	.global built_on_the_stack
	.type built_on_the_stack, %function
built_on_the_stack:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
	sub sp, #16
	vmov.i32 q0, #0
1:
	ldr r4, [r1, #0]
	str r4, [sp, #0]
	ldr r4, [r1, #256]
	str r4, [sp, #4]
	ldr r4, [r1, #512]
	str r4, [sp, #8]
	ldr r4, [r1, #768]
	str r4, [sp, #12]
	vldrw.32 q1, [sp]
	ldr r4, [r2], #4
	vdup.32 q2, r4
	vfma.f32 q0, q1, q2
	adds r1, #4
	subs r3, #1
	bne 1b
	vstrw.32 q0, [r0]
	add sp, #16
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size built_on_the_stack, . - built_on_the_stack

@ Half floats have lanes of their own size.
@ expect half_floats: vectorized
	.global half_floats
	.type half_floats, %function
half_floats:
	@ lathe: returns r0
	push {r4, r5, r6, r7, r8, lr}
	cmp r3, #0
	ble 9f
1:
	vldr.16 s0, [r0]
	vldr.16 s1, [r1]
	vadd.f16 s0, s0, s1
	vstr.16 s0, [r0]
	adds r0, #2
	adds r1, #2
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, pc}
	.size half_floats, . - half_floats
