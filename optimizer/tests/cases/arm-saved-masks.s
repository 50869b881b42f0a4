@ cortex-m55 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ The count waits in the register, in place of the mask.
	.global in_register
	.type in_register, %function
in_register:
	@ lathe: returns r0 r1 q0
	and r3, r1, #3
	vctp.32 r3
	vmrs r3, p0
	sxth r3, r3
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	bx lr
	.size in_register, . - in_register

@ The same through the frame.
	.global in_frame
	.type in_frame, %function
in_frame:
	@ lathe: returns r0 r1 q0
	sub sp, #8
	and r3, r1, #3
	vctp.32 r3
	vmrs r3, p0
	strh r3, [sp, #4]
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	ldrh r3, [sp, #4]
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	add sp, #8
	bx lr
	.size in_frame, . - in_frame

@ Any count is too large for a halfword.
	.global large_count
	.type large_count, %function
large_count:
	sub sp, #8
	vctp.32 r2
	vmrs r3, p0
	strh r3, [sp, #4]
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	ldrh r3, [sp, #4]
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	add sp, #8
	bx lr
	.size large_count, . - large_count

@ The count is gone by the time the mask is read.
	.global count_is_gone
	.type count_is_gone, %function
count_is_gone:
	ldrb r3, [r1]
	vctp.32 r3
	vpst
	vstrwt.32 q0, [r0]
	ldr r3, [r1]
	vmrs r2, p0
	str r3, [r0]
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	vmsr p0, r2
	vpst
	vstrwt.32 q0, [r0]
	bx lr
	.size count_is_gone, . - count_is_gone

@ The bits of the mask are used.
	.global bits_are_used
	.type bits_are_used, %function
bits_are_used:
	and r3, r1, #3
	vctp.32 r3
	vmrs r3, p0
	add r0, r0, r3
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	bx lr
	.size bits_are_used, . - bits_are_used

@ The mask is stored outside the frame.
	.global is_stored
	.type is_stored, %function
is_stored:
	and r3, r1, #3
	vctp.32 r3
	vmrs r3, p0
	str r3, [r2]
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	bx lr
	.size is_stored, . - is_stored

@ A pointer into the frame is formed.
	.global frame_escapes
	.type frame_escapes, %function
frame_escapes:
	sub sp, #8
	mov r3, sp
	str r3, [r2]
	and r3, r1, #3
	vctp.32 r3
	vmrs r3, p0
	strh r3, [sp, #4]
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	ldrh r3, [sp, #4]
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	add sp, #8
	bx lr
	.size frame_escapes, . - frame_escapes

@ A callee may take the slot for an argument.
	.global slot_is_passed
	.type slot_is_passed, %function
slot_is_passed:
	push {r4, lr}
	sub sp, #8
	and r3, r1, #3
	vctp.32 r3
	vmrs r3, p0
	strh r3, [sp, #4]
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	ldrh r3, [sp, #4]
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	movs r3, #0
	bl elsewhere
	add sp, #8
	pop {r4, pc}
	.size slot_is_passed, . - slot_is_passed

@ The slot is the caller's.
	.global slot_outlives
	.type slot_outlives, %function
slot_outlives:
	and r3, r1, #3
	vctp.32 r3
	vmrs r3, p0
	strh r3, [sp, #4]
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	ldrh r3, [sp, #4]
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	bx lr
	.size slot_outlives, . - slot_outlives

@ The slot may hold another mask.
	.global slot_is_shared
	.type slot_is_shared, %function
slot_is_shared:
	sub sp, #8
	and r3, r1, #3
	vctp.32 r3
	vmrs r3, p0
	strh r3, [sp, #4]
	cbz r2, 1f
	strh r2, [sp, #4]
1:
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	ldrh r3, [sp, #4]
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	add sp, #8
	bx lr
	.size slot_is_shared, . - slot_is_shared

@ A byte of the slot is overwritten.
	.global slot_is_edited
	.type slot_is_edited, %function
slot_is_edited:
	sub sp, #8
	and r3, r1, #3
	vctp.32 r3
	vmrs r3, p0
	strh r3, [sp, #4]
	strb r2, [sp, #5]
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	ldrh r3, [sp, #4]
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	add sp, #8
	bx lr
	.size slot_is_edited, . - slot_is_edited

@ More is loaded than was stored.
	.global load_is_wider
	.type load_is_wider, %function
load_is_wider:
	sub sp, #8
	and r3, r1, #3
	vctp.32 r3
	vmrs r3, p0
	strh r3, [sp, #4]
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	ldr r3, [sp, #4]
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	add sp, #8
	bx lr
	.size load_is_wider, . - load_is_wider

@ A vector load covers the slot.
	.global vector_reads_slot
	.type vector_reads_slot, %function
vector_reads_slot:
	sub sp, #16
	and r3, r1, #3
	vctp.32 r3
	vmrs r3, p0
	strh r3, [sp, #4]
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	ldrh r3, [sp, #4]
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	vldrw.32 q0, [sp]
	add sp, #16
	bx lr
	.size vector_reads_slot, . - vector_reads_slot

@ SP moves from trip to trip, so the first load sees the mask of the trip before.
	.global stack_walks
	.type stack_walks, %function
stack_walks:
	push {r4, lr}
	sub sp, #64
	movs r4, #4
1:
	ldrh r2, [sp]
	str r2, [r0]
	sub sp, #4
	and r3, r1, #3
	vctp.32 r3
	vmrs r3, p0
	strh r3, [sp]
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	ldrh r3, [sp]
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	subs r4, #1
	bne 1b
	add sp, #80
	pop {r4, pc}
	.size stack_walks, . - stack_walks

@ Tail predication narrowed the mask.
	.global made_under_tail
	.type made_under_tail, %function
made_under_tail:
	push {r4, lr}
	and r3, r1, #3
	dlstp.32 lr, r2
	vctp.32 r3
	lctp
	vmrs r3, p0
	vctp.8 r1
	vpst
	vstrbt.8 q1, [r0]
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	pop {r4, pc}
	.size made_under_tail, . - made_under_tail

@ No pointer or callee reaches a spill slot, even in a frame whose address is taken.
	.global in_spill_slot
	.type in_spill_slot, %function
in_spill_slot:
	push {r4, lr}
	sub sp, #16
	mov r4, r1
	and r0, r0, #3
	vctp.32 r0
	vmrs r3, p0
	str r3, [sp, #4]	@ lathe-fact: spill
	add r0, sp, #8
	bl elsewhere	@ lathe-fact: reads r0
	ldr r3, [sp, #4]	@ lathe-fact: spill
	vmsr p0, r3
	vpst
	vstrwt.32 q4, [r4]
	add sp, #16
	pop {r4, pc}	@ lathe-fact: reads
	.size in_spill_slot, . - in_spill_slot
