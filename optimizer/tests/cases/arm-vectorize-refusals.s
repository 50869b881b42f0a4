@ cortex-m55 -O2 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ A long body is not worth the search.
@ expect long_body: too large
	.global long_body
	.type long_body, %function
long_body:
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r2, [r1], #4
	.rept 820
	eor r2, r2, r3
	.endr
	str r2, [r0], #4
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size long_body, . - long_body

@ Nor is one with many branches.
@ expect many_blocks: too large
	.global many_blocks
	.type many_blocks, %function
many_blocks:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r2, [r1], #4
	.rept 26
	cbz r2, 2f
	subs r2, #1
2:
	.endr
	str r2, [r0], #4
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size many_blocks, . - many_blocks

@ A sequence of the user's own instructions stays.
@ expect inline: inline assembly
	.global inline
	.type inline, %function
inline:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r2, [r1], #4
@ 1 "a.c" 1
	adds r2, #1
	lsls r2, #1
@ 0 "" 2
	str r2, [r0], #4
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size inline, . - inline

@ A `nop` is there to take time.
@ expect padded: `nop` must stay
	.global padded
	.type padded, %function
padded:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r2, [r1], #4
	nop
	str r2, [r0], #4
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size padded, . - padded

@ Each store to one place may count.
@ expect port: one address on every trip
	.global port
	.type port, %function
port:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r2, [r1], #4
	str r2, [r0]
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size port, . - port

@ A loop that only loads does so for the sake of the accesses.
@ expect only_reads: neither stores nor sums
	.global only_reads
	.type only_reads, %function
only_reads:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r2, [r1], #4
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size only_reads, . - only_reads

@ Every pair of arrays needs a check.
@ expect many_arrays: too many checks
	.global many_arrays
	.type many_arrays, %function
many_arrays:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, r7, r8, r10, r11, lr}
	cmp r3, #0
	ble 9f
	ldrd r4, r5, [r0, #-8]
	ldr r6, [r0, #-12]
	ldrd r10, r11, [r0, #-20]
1:
	ldr r7, [r0], #4
	ldr r8, [r1], #4
	add r7, r8
	ldr r8, [r2], #4
	add r7, r8
	str r7, [r4], #4
	str r7, [r5], #4
	str r7, [r6], #4
	str r7, [r10], #4
	str r7, [r11], #4
	subs r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, r8, r10, r11, pc}
	.size many_arrays, . - many_arrays

@ A sum that is stored on each trip is no reduction.
@ expect stores_total: needs the last one's r2
	.global stores_total
	.type stores_total, %function
stores_total:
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
	.size stores_total, . - stores_total

@ A gather of words needs them aligned.
@ expect misaligned_table: may be misaligned
	.global misaligned_table
	.type misaligned_table, %function
misaligned_table:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldrb r4, [r1], #1
	ldr r4, [r2, r4]
	str r4, [r0], #4
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size misaligned_table, . - misaligned_table

@ A register shift takes a whole byte as its amount, and a lane shift takes it as signed.
@ expect variable_shift: vectorized
	.global variable_shift
	.type variable_shift, %function
variable_shift:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldrb r4, [r1], #1
	ldrb r5, [r2], #1
	lsl r4, r4, r5
	strb r4, [r0], #1
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size variable_shift, . - variable_shift

@ The offsets of a gather must fit its lanes, so these are wider than the bytes.
@ expect wide_stride: vectorized
	.global wide_stride
	.type wide_stride, %function
wide_stride:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldrb r4, [r1], #100
	strb r4, [r0], #1
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size wide_stride, . - wide_stride

@ A stride that is no multiple of the element misaligns it.
@ expect odd_stride: a stride that misaligns
	.global odd_stride
	.type odd_stride, %function
odd_stride:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, lr}
	cmp r3, #0
	ble 9f
1:
	ldr r4, [r1], #6
	str r4, [r0], #4
	subs r3, #1
	bne 1b
9:
	movs r1, #0
	pop {r4, r5, r6, pc}
	.size odd_stride, . - odd_stride

@ Both ends of the loop make one test, but it can also return, so neither gives a count.
@ expect twins_and_return: a counter in a loop that can leave early
	.global twins_and_return
	.type twins_and_return, %function
twins_and_return:
1:
	ldr r3, [r1], #4
	adds r0, #4
	cmp r3, #7
	it eq
	bxeq lr
	blt 2f
	str r3, [r0, #-4]
	cmp r1, r2
	bne 1b
	b 9f
2:
	str r2, [r0, #-4]
	cmp r1, r2
	bne 1b
9:
	movs r0, #0
	movs r1, #0
	bx lr
	.size twins_and_return, . - twins_and_return

@ This is no test for zero.
@ expect zeros_shifted_far: no vector form of a count of leading zeros
	.global zeros_shifted_far
	.type zeros_shifted_far, %function
zeros_shifted_far:
	@ lathe: returns r0 r1 q0
1:
	ldr r3, [r1], #4
	clz r3, r3
	adds r3, #96
	lsrs r3, r3, #7
	str r3, [r0], #4
	subs r2, #1
	bne 1b
	movs r0, #0
	movs r1, #0
	bx lr
	.size zeros_shifted_far, . - zeros_shifted_far

@ A halfword lags behind a counter that wraps at a byte.
@ expect lags_a_byte: vectorized
	.global lags_a_byte
	.type lags_a_byte, %function
lags_a_byte:
	@ lathe: returns r0 r1 q0
	push {r4, r5}
	movs r4, #0
	movw r5, #999
1:
	str r5, [r0], #4
	add r5, r4, #1000
	sxth r5, r5
	adds r4, #1
	uxtb r4, r4
	subs r2, #1
	bne 1b
	pop {r4, r5}
	movs r0, #0
	movs r1, #0
	bx lr
	.size lags_a_byte, . - lags_a_byte

@ The product loses its upper word before it is summed.
@ expect cut_product: each trip needs the last one's r4
	.global cut_product
	.type cut_product, %function
cut_product:
	@ lathe: returns r0 r1 q0
	push {r4, r5}
	movs r4, #0
	movs r5, #0
1:
	ldr r3, [r1], #4
	ldr r12, [r0], #4
	mul r3, r3, r12
	adds r4, r4, r3
	adc r5, r5, r3, asr #31
	subs r2, #1
	bne 1b
	mov r0, r4
	mov r1, r5
	pop {r4, r5}
	bx lr
	.size cut_product, . - cut_product

@ The test is not in the first block of a trip, whose work the vector loop must not skip.
@ expect tested_midway: vectorized
	.global tested_midway
	.type tested_midway, %function
tested_midway:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	b 2f
1:
	mov r1, r4
2:
	ldr r3, [r1]
	adds r4, r1, #4
	cmp r3, #0
	blt 3f
	str r3, [r0]
3:
	adds r0, #4
	subs r2, #1
	bne 1b
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size tested_midway, . - tested_midway
