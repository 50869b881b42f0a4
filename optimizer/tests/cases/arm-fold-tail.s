@ cortex-m55 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ The tail is the body again.
@ expect repeats: merged with its tail, zero guard absorbed
	.global repeats
	.type repeats, %function
repeats:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vabs.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size repeats, . - repeats

@ The tail negates.
@ expect other_operation: does not repeat its body
	.global other_operation
	.type other_operation, %function
other_operation:
	push {r4, lr}
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vneg.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size other_operation, . - other_operation

@ The tail reads further on.
@ expect other_address: does not repeat its body
	.global other_address
	.type other_address, %function
other_address:
	push {r4, lr}
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1, #16]
	vabs.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size other_address, . - other_address

@ The loop does half of the vectors.
@ expect other_count: not proved to be the element count
	.global other_count
	.type other_count, %function
other_count:
	push {r4, lr}
	lsrs r4, r2, #3
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vabs.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size other_count, . - other_count

@ The tail's unmasked result is returned.
@ expect returns_lanes: leaves something else in q0
	.global returns_lanes
	.type returns_lanes, %function
returns_lanes:
	push {r4, lr}
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q0, [r1], #16
	vabs.s32 q0, q0
	vstrw.32 q0, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q0, [r1]
	vabs.s32 q0, q0
	vpst
	vstrwt.32 q0, [r0]
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size returns_lanes, . - returns_lanes

@ The frame would get the pointer after one more trip.
@ expect spills_pointer: the code after it does not repeat its body for the remaining elements
	.global spills_pointer
	.type spills_pointer, %function
spills_pointer:
	push {r4, lr}
	sub sp, #8
	cbz r3, 9f
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	str r1, [sp]
	vldrw.32 q3, [r1]
	vabs.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
	ldr r0, [sp]
	add sp, #8
	movs r1, #0
	pop {r4, pc}
9:
	add sp, #8
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size spills_pointer, . - spills_pointer

@ The same for half of it.
@ expect spills_half: the code after it does not repeat its body for the remaining elements
	.global spills_half
	.type spills_half, %function
spills_half:
	push {r4, lr}
	sub sp, #8
	cbz r3, 9f
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	str r3, [sp]
	strh r3, [sp, #4]
	vldrw.32 q3, [r1]
	vabs.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
	ldr r0, [sp]
	add sp, #8
	movs r1, #0
	pop {r4, pc}
9:
	add sp, #8
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size spills_half, . - spills_half

@ Without whole vectors the tail reads elsewhere, so it stays for those counts.
@ expect tail_for_few: merged with its tail
	.global tail_for_few
	.type tail_for_few, %function
tail_for_few:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	lsrs r4, r2, #2
	beq 3f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
	adds r3, #1
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vabs.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
9:
	mov r0, r3
	movs r1, #0
	pop {r4, pc}
3:
	adds r1, #4
	b 2b
	.size tail_for_few, . - tail_for_few

@ The same, but the tail does not lead to where the join does.
@ expect tail_goes_on: the code after it does not repeat its body for the remaining elements
	.global tail_goes_on
	.type tail_goes_on, %function
tail_goes_on:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	lsrs r4, r2, #2
	beq 3f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
	adds r3, #1
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vabs.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
	b 7f
9:
	mov r0, r3
	movs r1, #0
	pop {r4, pc}
3:
	adds r1, #4
	b 2b
7:
	str r3, [r3]
	b 9b
	.size tail_goes_on, . - tail_goes_on

@ The same, but the way past the loop also comes through the last block before the join.
@ expect tail_shared_way: the code after it does not repeat its body for the remaining elements
	.global tail_shared_way
	.type tail_shared_way, %function
tail_shared_way:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	lsrs r4, r2, #2
	beq 3f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	adds r3, #1
	b 4f
4:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vabs.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
9:
	mov r0, r3
	movs r1, #0
	pop {r4, pc}
3:
	adds r1, #4
	b 2b
	.size tail_shared_way, . - tail_shared_way

@ One loop's tail is the next one's guard.
@ expect tail_is_guard: zero guard absorbed
	.global tail_is_guard
	.type tail_is_guard, %function
tail_is_guard:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	lsrs r4, r2, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vabs.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
	lsrs r4, r3, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
2:
	ands r2, r3, #3
	beq 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vabs.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size tail_is_guard, . - tail_is_guard

@ No access shows that the loop ends, and its count is not known to be above zero.
@ expect nothing_swept: not proved to be the element count
	.global nothing_swept
	.type nothing_swept, %function
nothing_swept:
	push {r4, lr}
	movs r0, #0
	lsrs r4, r2, #2
	bics r3, r2, #3
	beq 2f
1:
	vaddva.s32 r0, q0
	subs r4, #1
	bne 1b
2:
	ands r2, r2, #3
	beq 9f
	vctp.32 r2
	vpst
	vaddvat.s32 r0, q0
9:
	movs r1, #0
	pop {r4, pc}
	.size nothing_swept, . - nothing_swept

@ The tail would stay, but the join cannot be skipped: it sets LR.
@ expect join_sets_lr: does not repeat its body
	.global join_sets_lr
	.type join_sets_lr, %function
join_sets_lr:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	lsrs r4, r2, #2
	beq 3f
	dls lr, r4
1:
	vldrw.32 q3, [r1], #16
	vabs.s32 q3, q3
	vstrw.32 q3, [r0], #16
	le lr, 1b
	adds r3, #1
2:
	and r2, r2, #3
	wls lr, r2, 9f
	vctp.32 r2
	vldrw.32 q3, [r1]
	vabs.s32 q3, q3
	vpst
	vstrwt.32 q3, [r0]
9:
	mov r0, r3
	movs r1, #0
	pop {r4, pc}
3:
	adds r1, #4
	b 2b
	.size join_sets_lr, . - join_sets_lr
