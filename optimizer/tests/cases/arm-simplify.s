@ cortex-m55 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ Two accesses through a copy of a pointer end up on the pointer, and the first makes its step.
@ expect rebases: scalar code shortened
@ expect rebases: pointer steps folded
	.global rebases
	.type rebases, %function
rebases:
	@ lathe: returns r0 r1 q0
	push {lr}
	dls lr, r1
1:
	mov r3, r0
	vstrw.32 q0, [r3], #16
	vstrw.32 q1, [r3]
	adds r0, #32
	le lr, 1b
	pop {pc}
	.size rebases, . - rebases

@ The step cannot pass an instruction that reads the pointer as data.
	.global step_is_seen
	.type step_is_seen, %function
step_is_seen:
	push {lr}
	dls lr, r1
1:
	vstrw.32 q0, [r0]
	str r0, [r2]
	adds r0, #32
	le lr, 1b
	pop {pc}
	.size step_is_seen, . - step_is_seen

@ Nor can it pass an access whose offset would not fit.
	.global step_too_far
	.type step_too_far, %function
step_too_far:
	push {lr}
	dls lr, r1
1:
	vstrb.8 q0, [r0]
	vstrb.8 q1, [r0, #-120]
	adds r0, #32
	le lr, 1b
	pop {pc}
	.size step_too_far, . - step_too_far

@ A lane is read where it lies, and a constant is made in the vector.
	.global lanes
	.type lanes, %function
lanes:
	@ lathe: returns r0 r1 q0
	vmov.32 r3, q1[1]
	vmov s15, r3
	vadd.f32 s15, s4, s15
	vstr s15, [r1]
	movs r3, #7
	vdup.16 q0, r3
	vstrw.32 q0, [r0]
	bx lr
	.size lanes, . - lanes

@ A count that was scaled and scaled back is the count.
	.global round_trip
	.type round_trip, %function
round_trip:
	vstrw.32 q0, [r0]
	ands r3, r1, #7
	beq 1f
	lsls r3, r3, #2
	subs r3, #4
	lsrs r3, r3, #2
	adds r3, #1
	str r3, [r0]
1:
	bx lr
	.size round_trip, . - round_trip

@ Without the test for zero it is not, and the wrap must stay.
	.global may_wrap
	.type may_wrap, %function
may_wrap:
	vstrw.32 q0, [r0]
	and r3, r1, #7
	lsls r3, r3, #2
	subs r3, #4
	lsrs r3, r3, #2
	adds r3, #1
	str r3, [r0]
	bx lr
	.size may_wrap, . - may_wrap

@ A clamp is one instruction, with its shift.
	.global clamps
	.type clamps, %function
clamps:
	vstrw.32 q0, [r0]
	asrs r3, r1, #7
	cmn r3, #128
	it lt
	mvnlt r3, #127
	cmp r3, #127
	it ge
	movge r3, #127
	strb r3, [r0]
	cmp r2, #255
	it gt
	movgt r2, #255
	cmp r2, #0
	it lt
	movlt r2, #0
	strb r2, [r0, #1]
	bx lr
	.size clamps, . - clamps

@ These bounds are not those of a signed byte.
	.global uneven_clamp
	.type uneven_clamp, %function
uneven_clamp:
	vstrw.32 q0, [r0]
	cmn r3, #127
	it lt
	mvnlt r3, #126
	cmp r3, #127
	it ge
	movge r3, #127
	strb r3, [r0]
	bx lr
	.size uneven_clamp, . - uneven_clamp

@ The shift sets flags that are read.
	.global flags_are_read
	.type flags_are_read, %function
flags_are_read:
	vstrw.32 q0, [r0]
	lsls r3, r1, #2
	add r0, r0, r3
	it eq
	moveq r0, #1
	bx lr
	.size flags_are_read, . - flags_are_read

@ The temporary may be a result.
	.global is_result
	.type is_result, %function
is_result:
	vstrw.32 q0, [r0]
	lsls r1, r2, #2
	add r0, r0, r1
	bx lr
	.size is_result, . - is_result

@ Its source is overwritten before the reader.
	.global source_is_gone
	.type source_is_gone, %function
source_is_gone:
	vstrw.32 q0, [r0]
	mov r3, r1
	ldr r1, [r0]
	str r3, [r0]
	bx lr
	.size source_is_gone, . - source_is_gone

@ Its reader sees another value on another path.
	.global paths_meet
	.type paths_meet, %function
paths_meet:
	vstrw.32 q0, [r0]
	mov r3, r1
	cbz r2, 1f
	ldr r3, [r0]
1:
	str r3, [r0]
	bx lr
	.size paths_meet, . - paths_meet

@ An unwinder may read a register at a call.
	.global passes_call
	.type passes_call, %function
passes_call:
	push {r4, lr}
	vstrw.32 q0, [r0]
	add r4, r0, #4
	str r0, [r4]
	bl elsewhere
	pop {r4, pc}
	.size passes_call, . - passes_call

@ An unwinder may find the frame through r7.
	.global frame_pointer
	.type frame_pointer, %function
frame_pointer:
	push {r7, lr}
	sub sp, #16
	add r7, sp, #0
	vstrw.32 q0, [r7]
	ldr r0, [r7, #4]
	add sp, #16
	pop {r7, pc}
	.size frame_pointer, . - frame_pointer

@ An exclusive access stays as it is.
	.global exclusive
	.type exclusive, %function
exclusive:
	vstrw.32 q0, [r0]
	add r3, r1, #4
	ldrex r0, [r3]
	bx lr
	.size exclusive, . - exclusive

@ Each of two copies could stand in for the other, but not both at once.
	.global twins
	.type twins, %function
twins:
	push {r4, lr}
	vstrw.32 q0, [r0]
	add r3, r1, r2
	add r4, r1, r2
	str r3, [r0]
	str r4, [r0, #4]
	pop {r4, pc}
	.size twins, . - twins

@ Work is not moved into a loop.
	.global stays_outside
	.type stays_outside, %function
stays_outside:
	push {lr}
	lsls r3, r1, #4
	dls lr, r2
1:
	vstrw.32 q0, [r0]
	add r0, r0, r3
	le lr, 1b
	pop {pc}
	.size stays_outside, . - stays_outside

@ A literal is a constant.
	.global literal
	.type literal, %function
literal:
	@ lathe: returns r0 r1 q0
	ldr r3, .Lseven
	vdup.32 q0, r3
	vstrw.32 q0, [r0]
	bx lr
	.align 2
.Lseven:
	.word 7
	.size literal, . - literal

@ Unless other code can find it, and so write it.
	.global variable
	.type variable, %function
variable:
	ldr r3, .Lshared
	vdup.32 q0, r3
	vstrw.32 q0, [r0]
	bx lr
	.align 2
.Lshared:
	.word 7
	.size variable, . - variable

	.data
	.word .Lshared
	.text

@ A masked instruction is not hoisted.
@ expect masked_sum: made a hardware loop
	.global masked_sum
	.type masked_sum, %function
masked_sum:
	@ lathe: returns r0 r1 q0
1:
	vpst
	vaddvt.u32 r2, q1
	vdup.32 q3, r2
	vstrw.32 q3, [r0], #16
	subs r1, #1
	bne 1b
	bx lr
	.size masked_sum, . - masked_sum

@ A load of the program counter keeps its address.
	.global loads_pc
	.type loads_pc, %function
loads_pc:
	vstrw.32 q0, [r0]
	add r12, r1, #4
	ldr pc, [r12]
	.size loads_pc, . - loads_pc

@ A pointer that steps itself needs no other.
@ expect stepped_first: made a hardware loop, pointer steps folded
	.global stepped_first
	.type stepped_first, %function
stepped_first:
	@ lathe: returns r0 r1 q0
1:
	adds r0, #16
	vstrw.32 q0, [r0]
	subs r1, #1
	bne 1b
	bx lr
	.size stepped_first, . - stepped_first

@ The first address takes too long to compute.
@ expect costly_start: made a hardware loop
	.global costly_start
	.type costly_start, %function
costly_start:
	@ lathe: returns r0 r1 q0
	push {r4-r7, lr}
	movs r4, #0
1:
	add r3, r0, r4
	add r3, r3, r1, lsl #2
	add r3, r3, r5, lsl #3
	add r3, r3, r6, lsl #4
	vstrw.32 q0, [r3]
	adds r4, #16
	subs r2, #1
	bne 1b
	pop {r4-r7, pc}
	.size costly_start, . - costly_start
