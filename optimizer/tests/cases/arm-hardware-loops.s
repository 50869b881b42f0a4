@ cortex-m55 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ A counter that falls to zero.
@ expect count_down: made a hardware loop
	.global count_down
	.type count_down, %function
count_down:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	ldr r3, [r1], #4
	str r3, [r0], #4
	subs r2, #1
	bne 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size count_down, . - count_down

@ An end pointer, and a return address that moves to a free register.
@ expect by_pointer: made a hardware loop
	.global by_pointer
	.type by_pointer, %function
by_pointer:
	@ lathe: returns r0 r1 q0
	.cfi_startproc
	cmp r2, #0
	ble 9f
	add r2, r1, r2, lsl #2
1:
	ldr r3, [r1], #4
	str r3, [r0], #4
	cmp r1, r2
	bne 1b
9:
	movs r0, #0
	movs r1, #0
	bx lr
	.cfi_endproc
	.size by_pointer, . - by_pointer

@ The index is read afterward, and is rebuilt.
@ expect counter_is_result: made a hardware loop
	.global counter_is_result
	.type counter_is_result, %function
counter_is_result:
	push {r4, lr}
	movs r4, #0
	cmp r2, #0
	ble 9f
1:
	str r1, [r0], #4
	adds r4, #1
	cmp r4, r2
	blt 1b
9:
	mov r0, r4
	pop {r4, pc}
	.size counter_is_result, . - counter_is_result

@ LR is an ordinary register, and is renamed.
@ expect uses_lr: made a hardware loop
	.global uses_lr
	.type uses_lr, %function
uses_lr:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	ldr lr, [r1], #4
	add lr, lr, lr
	str lr, [r0], #4
	subs r2, #1
	bne 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size uses_lr, . - uses_lr

@ An early exit must restore LR too.
@ expect several_blocks: made a hardware loop
	.global several_blocks
	.type several_blocks, %function
several_blocks:
	@ lathe: returns r0 r1 q0
	cmp r2, #0
	ble 9f
	movs r2, #100
1:
	ldr r3, [r1], #4
	cbz r3, 9f
	str r3, [r0], #4
	subs r2, #1
	bne 1b
9:
	movs r0, #0
	movs r1, #0
	bx lr
	.size several_blocks, . - several_blocks

@ The test moves to the bottom.
@ expect top_tested: made a hardware loop
	.global top_tested
	.type top_tested, %function
top_tested:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	movs r2, #65
1:
	subs r2, #1
	beq 9f
	str r1, [r0], #4
	b 1b
9:
	pop {r4, pc}
	.size top_tested, . - top_tested

@ A test for zero becomes part of the start.
@ expect zero_guard: zero guard absorbed
	.global zero_guard
	.type zero_guard, %function
zero_guard:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	cbz r2, 9f
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
9:
	pop {r4, pc}
	.size zero_guard, . - zero_guard

@ `wls` cannot stand for a signed guard.
@ expect signed_guard: made a hardware loop (
	.global signed_guard
	.type signed_guard, %function
signed_guard:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
9:
	pop {r4, pc}
	.size signed_guard, . - signed_guard

@ A call needs LR.
@ expect calls: it makes a call
	.global calls
	.type calls, %function
calls:
	push {r4, lr}
	movs r4, #9
1:
	bl other
	subs r4, #1
	bne 1b
	pop {r4, pc}
	.size calls, . - calls

@ The limit may change.
@ expect limit_is_loaded: r3 is loaded inside the loop
	.global limit_is_loaded
	.type limit_is_loaded, %function
limit_is_loaded:
	push {r4, lr}
	movs r2, #0
1:
	str r2, [r0], #4
	ldr r3, [r1]
	adds r2, #1
	cmp r2, r3
	blt 1b
	pop {r4, pc}
	.size limit_is_loaded, . - limit_is_loaded

@ Of the two registers that the load writes, the test reads the wrong one.
@ expect loaded_not_stepped: r3 is loaded inside the loop
	.global loaded_not_stepped
	.type loaded_not_stepped, %function
loaded_not_stepped:
	push {r4, lr}
1:
	ldr r3, [r1], #4
	cmp r3, r2
	bne 1b
	pop {r4, pc}
	.size loaded_not_stepped, . - loaded_not_stepped

@ The counter is halved.
@ expect uneven_step: r2 does not change by a constant step
	.global uneven_step
	.type uneven_step, %function
uneven_step:
	push {r4, lr}
1:
	str r2, [r0], #4
	lsrs r2, #1
	bne 1b
	pop {r4, pc}
	.size uneven_step, . - uneven_step

@ A step of three may never meet the limit.
@ expect may_miss_limit: may step past its limit
	.global may_miss_limit
	.type may_miss_limit, %function
may_miss_limit:
	push {r4, lr}
1:
	muls r0, r0, r0
	adds r1, #3
	cmp r1, r2
	bne 1b
	pop {r4, pc}
	.size may_miss_limit, . - may_miss_limit

@ From zero this makes 2^32 trips, and `le` one.
@ expect may_be_zero: the count may be zero
	.global may_be_zero
	.type may_be_zero, %function
may_be_zero:
	push {r4, lr}
1:
	muls r0, r1, r0
	subs r2, #1
	bne 1b
	pop {r4, pc}
	.size may_be_zero, . - may_be_zero

@ Its time is its purpose.
@ expect delay: its only effect is time
	.global delay
	.type delay, %function
delay:
	push {r4, lr}
	movs r0, #100
1:
	nop
	subs r0, #1
	bne 1b
	pop {r4, pc}
	.size delay, . - delay

@ A barrier stays as it is.
@ expect barrier: must stay exactly as it is
	.global barrier
	.type barrier, %function
barrier:
	push {r4, lr}
	movs r2, #99
1:
	str r1, [r0], #4
	dsb
	subs r2, #1
	bne 1b
	pop {r4, pc}
	.size barrier, . - barrier

@ The source says no.
@ expect opted_out: excluded
	.global opted_out
	.type opted_out, %function
opted_out:
	@ lathe: off
	push {r4, lr}
	movs r2, #99
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
	pop {r4, pc}
	.size opted_out, . - opted_out

@ Inline assembly is its author's.
@ expect inline: inline assembly
	.global inline
	.type inline, %function
inline:
	push {r4, lr}
	movs r2, #99
	@APP
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
	@NO_APP
	pop {r4, pc}
	.size inline, . - inline

@ Bytes in the code may be anything.
@ expect raw_bytes: not parsed as instructions
	.global raw_bytes
	.type raw_bytes, %function
raw_bytes:
	push {r4, lr}
	.inst.n 0xe001
	movs r2, #99
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
	pop {r4, pc}
	.size raw_bytes, . - raw_bytes

@ A distance in bytes would not survive an edit.
@ expect relative_branch: left alone: its function
	.global relative_branch
	.type relative_branch, %function
relative_branch:
	push {r4, lr}
	beq . + 6
	movs r2, #99
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
	pop {r4, pc}
	.size relative_branch, . - relative_branch

@ `le` reaches 4094 bytes.
@ expect too_long: out of range
	.global too_long
	.type too_long, %function
too_long:
	push {r4, lr}
	movs r2, #99
1:
	str r1, [r0], #4
	.rept 1030
	eor r1, r1, #256
	.endr
	subs r2, #1
	bne 1b
	pop {r4, pc}
	.size too_long, . - too_long

@ The caller may read the last comparison.
@ expect flags_returned: would not pay
	.global flags_returned
	.type flags_returned, %function
flags_returned:
	@ lathe: live flags
	push {r4, lr}
	add r2, r0, #400
1:
	str r1, [r0], #4
	cmp r0, r2
	bne 1b
	pop {r4, pc}
	.size flags_returned, . - flags_returned

@ Its caller keeps r3 and r12, and it returns r1, so LR is pushed.
@ expect leaf: stack +4 bytes
	.global leaf
	.type leaf, %function
leaf:
	.cfi_startproc
	add r2, r0, #400
1:
	str r2, [r0], #4
	cmp r0, r2
	bne 1b
	bx lr
	.cfi_endproc
	.size leaf, . - leaf

@ The caller of `leaf`.
	.global keeps_registers
	.type keeps_registers, %function
keeps_registers:
	push {r4, lr}
	movs r3, #1
	mov r12, r3
	bl leaf
	add r0, r3, r12
	pop {r4, pc}
	.size keeps_registers, . - keeps_registers

@ LR counts the loop around this one.
@ expect inside_another: an outer loop has the loop counter
	.global inside_another
	.type inside_another, %function
inside_another:
	push {r4, lr}
	dls lr, r1
1:
	movs r3, #100
2:
	str r2, [r0], #4
	subs r3, #1
	bne 2b
	le lr, 1b
	pop {r4, pc}
	.size inside_another, . - inside_another
