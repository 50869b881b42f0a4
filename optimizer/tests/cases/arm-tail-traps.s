@ cortex-m55 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ P0 is data: where it is stored afterward, its `vctp` stays.
@ expect mask_is_read: tail-predicated
	.global mask_is_read
	.type mask_is_read, %function
mask_is_read:
	push {r4, lr}
	cmp r3, #0
	ble 9f
1:
	vctp.32 r3
	vpst
	vldrwt.32 q1, [r1], #16
	vpst
	vstrwt.32 q1, [r0], #16
	subs r3, #4
	bgt 1b
9:
	vmrs r4, p0
	str r4, [r2]
	pop {r4, pc}
	.size mask_is_read, . - mask_is_read

@ The inverse of the mask is just the lanes that tail predication disables.
@ expect mask_inverted: fewer lanes
	.global mask_inverted
	.type mask_inverted, %function
mask_inverted:
	push {r4, lr}
	cmp r3, #0
	ble 9f
1:
	vctp.32 r3
	vpst
	vldrwt.32 q1, [r1], #16
	vpnot
	vpst
	vstrwt.32 q1, [r0], #16
	subs r3, #4
	bgt 1b
9:
	pop {r4, pc}
	.size mask_inverted, . - mask_inverted

@ `vpsel` fills the tail from its other input.
@ expect selects: fewer lanes
	.global selects
	.type selects, %function
selects:
	push {r4, lr}
	cmp r3, #0
	ble 9f
1:
	vctp.32 r3
	vpst
	vldrwt.32 q1, [r1], #16
	vpsel q1, q1, q2
	vstrw.32 q1, [r0], #16
	subs r3, #4
	bgt 1b
9:
	pop {r4, pc}
	.size selects, . - selects

@ `vmvn` makes the cleared lanes count in the sum.
@ expect zero_becomes_ones: lanes past the tail
	.global zero_becomes_ones
	.type zero_becomes_ones, %function
zero_becomes_ones:
	push {r4, lr}
	cmp r3, #0
	ble 9f
	movs r4, #0
1:
	vctp.32 r3
	vpst
	vldrwt.32 q1, [r1], #16
	vmvn q1, q1
	vaddva.u32 r4, q1
	subs r3, #4
	bgt 1b
9:
	str r4, [r0]
	pop {r4, pc}
	.size zero_becomes_ones, . - zero_becomes_ones

@ `vld2` ignores predication, so its lanes all stay.
@ expect interleaved: tail-predicated
	.global interleaved
	.type interleaved, %function
interleaved:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	cmp r3, #0
	ble 9f
1:
	vctp.32 r3
	vld20.32 {q1, q2}, [r1]
	vld21.32 {q1, q2}, [r1]!
	vpst
	vstrwt.32 q1, [r0], #16
	subs r3, #4
	bgt 1b
9:
	pop {r4, pc}
	.size interleaved, . - interleaved

@ A lane that is moved out may lie past the tail.
@ expect takes_a_lane: fewer lanes
	.global takes_a_lane
	.type takes_a_lane, %function
takes_a_lane:
	push {r4, lr}
	cmp r3, #0
	ble 9f
1:
	vctp.32 r3
	vldrw.32 q1, [r1], #16
	vmov.32 r4, q1[3]
	str r4, [r2], #4
	vpst
	vstrwt.32 q1, [r0], #16
	subs r3, #4
	bgt 1b
9:
	pop {r4, pc}
	.size takes_a_lane, . - takes_a_lane

@ The tail may end in the middle of a wider lane.
@ expect wider_lanes: fewer lanes
	.global wider_lanes
	.type wider_lanes, %function
wider_lanes:
	push {r4, lr}
	cmp r3, #0
	ble 9f
1:
	vctp.32 r3
	vldrw.32 q2, [r1], #16
	vmullb.s32 q1, q2, q2
	vpst
	vstrwt.32 q1, [r0], #16
	subs r3, #4
	bgt 1b
9:
	pop {r4, pc}
	.size wider_lanes, . - wider_lanes

@ The mask must see the count before it falls.
@ expect counts_after_step: not proved
	.global counts_after_step
	.type counts_after_step, %function
counts_after_step:
	push {r4, lr}
	cmp r3, #0
	ble 9f
1:
	subs r3, #4
	vctp.32 r3
	vpst
	vldrwt.32 q1, [r1], #16
	vpst
	vstrwt.32 q1, [r0], #16
	bgt 1b
9:
	pop {r4, pc}
	.size counts_after_step, . - counts_after_step

@ A return inside the loop would leave predication on.
@ expect returns_early: must stay exactly
	.global returns_early
	.type returns_early, %function
returns_early:
	push {r4, lr}
	cmp r3, #0
	ble 9f
1:
	vctp.32 r3
	vpst
	vldrwt.32 q1, [r1], #16
	vpst
	vstrwt.32 q1, [r0], #16
	ldr r4, [r2]
	cmp r4, #0
	it eq
	popeq {r4, pc}
	subs r3, #4
	bgt 1b
9:
	pop {r4, pc}
	.size returns_early, . - returns_early

@ The counted exit must close the loop.
@ expect test_in_middle: cannot be ordered
	.global test_in_middle
	.type test_in_middle, %function
test_in_middle:
	push {r4, lr}
	cmp r3, #0
	ble 9f
1:
	vctp.32 r3
	vpst
	vldrwt.32 q1, [r1], #16
	subs r3, #4
	ble 9f
	vpst
	vstrwt.32 q1, [r0], #16
	b 1b
9:
	pop {r4, pc}
	.size test_in_middle, . - test_in_middle

@ Each path through the body is followed, up to a limit.
@ expect many_paths: too many paths
	.global many_paths
	.type many_paths, %function
many_paths:
	push {r4, lr}
	cmp r3, #0
	ble 9f
1:
	vctp.32 r3
	vpst
	vldrwt.32 q1, [r1], #16
	.rept 6
	ldr r4, [r2]
	cbz r4, 2f
	vadd.i32 q1, q1, r4
2:
	.endr
	vpst
	vstrwt.32 q1, [r0], #16
	subs r3, #4
	bgt 1b
9:
	pop {r4, pc}
	.size many_paths, . - many_paths

@ In a tail-predicated loop, an else slot leaves P0 different past the tail.
@ expect else_inside: reads the lanes of P0
	.global else_inside
	.type else_inside, %function
else_inside:
	push {r4, lr}
	dlstp.32 lr, r3
1:
	vldrw.32 q1, [r1], #16
	vpte.i32 eq, q1, zr
	vstrwt.32 q1, [r0]
	vstrwe.32 q1, [r2]
	vmrs r4, p0
	str r4, [r2], #16
	letp lr, 1b
	pop {r4, pc}
	.size else_inside, . - else_inside

@ Indices that start inside a vector give no `vctp`.
	.global indices_from_two
	.type indices_from_two, %function
indices_from_two:
	push {r4, lr}
	cmp r3, #0
	ble 9f
	adds r4, r3, #3
	lsrs r4, #2
	vdup.32 q3, r3
	movs r2, #2
1:
	vidup.u32 q2, r2, #1
	vcmp.u32 hi, q3, q2
	vpst
	vldrwt.32 q1, [r1], #16
	vpst
	vstrwt.32 q1, [r0], #16
	subs r4, #1
	bne 1b
9:
	pop {r4, pc}
	.size indices_from_two, . - indices_from_two

@ Nor do those that rise by two.
	.global indices_by_two
	.type indices_by_two, %function
indices_by_two:
	push {r4, lr}
	cmp r3, #0
	ble 9f
	adds r4, r3, #3
	lsrs r4, #2
	vdup.32 q3, r3
	movs r2, #0
1:
	vidup.u32 q2, r2, #2
	subs r2, #4
	vcmp.u32 hi, q3, q2
	vpst
	vldrwt.32 q1, [r1], #16
	vpst
	vstrwt.32 q1, [r0], #16
	subs r4, #1
	bne 1b
9:
	pop {r4, pc}
	.size indices_by_two, . - indices_by_two

@ Nor those of which a lane is replaced.
	.global indices_changed
	.type indices_changed, %function
indices_changed:
	push {r4, lr}
	cmp r3, #0
	ble 9f
	adds r4, r3, #3
	lsrs r4, #2
	vdup.32 q3, r3
	movs r2, #0
1:
	vidup.u32 q2, r2, #1
	vmov.32 q2[3], r3
	vcmp.u32 hi, q3, q2
	vpst
	vldrwt.32 q1, [r1], #16
	vpst
	vstrwt.32 q1, [r0], #16
	subs r4, #1
	bne 1b
9:
	pop {r4, pc}
	.size indices_changed, . - indices_changed

@ Nor a limit that changes.
	.global limit_moves
	.type limit_moves, %function
limit_moves:
	push {r4, lr}
	cmp r3, #0
	ble 9f
	adds r4, r3, #3
	lsrs r4, #2
	movs r2, #0
1:
	vidup.u32 q2, r2, #1
	ldrh r3, [r1]
	vdup.32 q3, r3
	vcmp.u32 hi, q3, q2
	vpst
	vldrwt.32 q1, [r1], #16
	vpst
	vstrwt.32 q1, [r0], #16
	subs r4, #1
	bne 1b
9:
	pop {r4, pc}
	.size limit_moves, . - limit_moves

@ Nor indices that are only written in some lanes.
	.global indices_predicated
	.type indices_predicated, %function
indices_predicated:
	push {r4, lr}
	cmp r3, #0
	ble 9f
	adds r4, r3, #3
	lsrs r4, #2
	vdup.32 q3, r3
	movs r2, #0
1:
	vcmp.i32 eq, q0, zr
	vpst
	vidupt.u32 q2, r2, #1
	vcmp.u32 hi, q3, q2
	vpst
	vldrwt.32 q1, [r1], #16
	vpst
	vstrwt.32 q1, [r0], #16
	subs r4, #1
	bne 1b
9:
	pop {r4, pc}
	.size indices_predicated, . - indices_predicated

@ The count of trips is shifted by more than a word.
@ expect shifted_out: the trip count is not proved to be the element count divided by the lanes
	.global shifted_out
	.type shifted_out, %function
shifted_out:
	push {r4, lr}
	movs r4, #200
	asr r4, r2, r4
	adds r4, #1
1:
	vctp.32 r2
	vpst
	vstrwt.32 q0, [r0], #16
	subs r2, #4
	subs r4, #1
	bne 1b
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size shifted_out, . - shifted_out

@ The lanes of the sum change with LR.
@ expect sum_under_tail: writes LR under tail predication
	.global sum_under_tail
	.type sum_under_tail, %function
sum_under_tail:
	push {r4, lr}
	dlstp.32 lr, r1
1:
	vaddv.u32 r2, q1
	str r2, [r0], #4
	sub lr, #4
	cmp lr, #0
	bgt 1b
	lctp
	pop {r4, pc}
	.size sum_under_tail, . - sum_under_tail

@ The limit was spread under tail predication.
@ expect partial_limit: made a hardware loop
	.global partial_limit
	.type partial_limit, %function
partial_limit:
	push {r4, lr}
	cmp r2, #0
	ble 9f
	dlstp.32 lr, r3
	vdup.32 q2, r2
	lctp
	movs r4, #0
1:
	vidup.u32 q3, r4, #1
	vcmp.u32 hi, q2, q3
	vpst
	vldrwt.32 q3, [r1], #16
	vpst
	vstrwt.32 q3, [r0], #16
	cmp r2, r4
	bgt 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size partial_limit, . - partial_limit

@ A count with its top bit set makes seven trips.
@ expect bit_decides: not tail-predicated
	.global bit_decides
	.type bit_decides, %function
bit_decides:
	push {r4, lr}
	cbz r2, 9f
	subs r4, r2, #1
	lsrs r4, r4, #2
	adds r4, #1
	lsrs r3, r2, #31
	cmp r3, #0
	it ne
	movne r4, #7
1:
	vctp.32 r2
	subs r2, #4
	vpstt
	vldrwt.32 q0, [r1], #16
	vstrwt.32 q0, [r0], #16
	subs r4, #1
	bne 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size bit_decides, . - bit_decides

@ The lanes past the tail may overflow, but nothing in this file looks.
@ expect idle_lanes: tail-predicated (
	.global idle_lanes
	.type idle_lanes, %function
idle_lanes:
	@ lathe: returns r0
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vldrw.32 q3, [r1], #16
	vadd.f32 q3, q3, q3
	vpst
	vstrwt.32 q3, [r0], #16
	subs r2, #4
	bgt 1b
9:
	movs r0, #0
	pop {r4, pc}
	.size idle_lanes, . - idle_lanes
