@ cortex-m55 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ Blocks under the `vctp` alone are dropped, and the round trip with them.
@ expect tail_alone: tail-predicated (
	.global tail_alone
	.type tail_alone, %function
tail_alone:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vmrs r3, p0
	sxth r3, r3
	vmsr p0, r3
	vpst
	vldrwt.32 q3, [r1], #16
	vpst
	vstrwt.32 q3, [r0], #16
	subs r2, #4
	bgt 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size tail_alone, . - tail_alone

@ A new block opens after the compare.
@ expect compare_inside: tail-predicated (
	.global compare_inside
	.type compare_inside, %function
compare_inside:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vpsttt
	vldrwt.32 q3, [r1], #16
	vcmpt.s32 gt, q3, zr
	vstrwt.32 q3, [r0], #16
	subs r2, #4
	bgt 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size compare_inside, . - compare_inside

@ The `vctp` leaves its block.
@ expect mask_inside: tail-predicated (
	.global mask_inside
	.type mask_inside, %function
mask_inside:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vldrw.32 q3, [r1], #16
	vptt.s32 gt, q3, zr
	vctpt.32 r2
	vstrwt.32 q3, [r0], #16
	subs r2, #4
	bgt 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size mask_inside, . - mask_inside

@ A block under another mask too is kept.
@ expect other_predicate: tail-predicated (
	.global other_predicate
	.type other_predicate, %function
other_predicate:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vpst
	vldrwt.32 q3, [r1], #16
	vpst
	vcmpt.s32 gt, q3, zr
	vpstt
	vaddt.i32 q3, q3, q3
	vstrwt.32 q3, [r0], #16
	subs r2, #4
	bgt 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size other_predicate, . - other_predicate

@ Lane indices against a limit.
@ expect from_indices: tail-predicated (
	.global from_indices
	.type from_indices, %function
from_indices:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	cmp r2, #0
	ble 9f
	movs r4, #0
	vdup.32 q2, r2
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
	.size from_indices, . - from_indices

@ A negative count makes one full trip, so it is clamped.
@ expect unguarded: tail-predicated (
	.global unguarded
	.type unguarded, %function
unguarded:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
1:
	vctp.32 r2
	vpst
	vldrwt.32 q3, [r1], #16
	vpst
	vstrwt.32 q3, [r0], #16
	subs r2, #4
	cmp r2, #0
	bgt 1b
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size unguarded, . - unguarded

@ An unmasked sum of lanes that the load has cleared.
@ expect zeros_add_nothing: tail-predicated (
	.global zeros_add_nothing
	.type zeros_add_nothing, %function
zeros_add_nothing:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vpst
	vldrwt.32 q3, [r1], #16
	vaddva.s32 r0, q3
	subs r2, #4
	bgt 1b
9:
	movs r1, #0
	pop {r4, pc}
	.size zeros_add_nothing, . - zeros_add_nothing

@ The other way out needs `lctp`.
@ expect early_exit: tail-predicated (
	.global early_exit
	.type early_exit, %function
early_exit:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vpst
	vldrwt.32 q3, [r1], #16
	vaddv.s32 r4, q3
	cbz r4, 9f
	vpst
	vstrwt.32 q3, [r0], #16
	subs r2, #4
	bgt 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size early_exit, . - early_exit

@ All four lanes are stored.
@ expect unmasked_store: would act on fewer lanes
	.global unmasked_store
	.type unmasked_store, %function
unmasked_store:
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vpst
	vldrwt.32 q3, [r1], #16
	vstrw.32 q3, [r0], #16
	subs r2, #4
	bgt 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size unmasked_store, . - unmasked_store

@ A minimum sees the cleared lanes.
@ expect zeros_are_least: lanes past the tail reach r0
	.global zeros_are_least
	.type zeros_are_least, %function
zeros_are_least:
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vpst
	vldrwt.32 q3, [r1], #16
	vminv.u32 r0, q3
	subs r2, #4
	bgt 1b
9:
	movs r1, #0
	pop {r4, pc}
	.size zeros_are_least, . - zeros_are_least

@ Every lane of the result is stepped.
@ expect lanes_returned: lanes past the tail reach q0
	.global lanes_returned
	.type lanes_returned, %function
lanes_returned:
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vpst
	vldrwt.32 q3, [r1], #16
	vpst
	vstrwt.32 q3, [r0], #16
	vadd.i32 q0, q0, r1
	subs r2, #4
	bgt 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size lanes_returned, . - lanes_returned

@ A copy would leave the result's tail stale.
@ expect copy_returned: lanes past the tail reach q0
	.global copy_returned
	.type copy_returned, %function
copy_returned:
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vpst
	vldrwt.32 q3, [r1], #16
	vpst
	vstrwt.32 q3, [r0], #16
	vmov q0, q3
	subs r2, #4
	bgt 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size copy_returned, . - copy_returned

@ The else slot is the tail itself.
@ expect else_lanes: would act on fewer lanes
	.global else_lanes
	.type else_lanes, %function
else_lanes:
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vpste
	vldrwt.32 q3, [r1], #16
	vstrwe.32 q3, [r0], #16
	subs r2, #4
	bgt 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size else_lanes, . - else_lanes

@ Reversing brings a tail lane forward.
@ expect crosses_lanes: would act on fewer lanes
	.global crosses_lanes
	.type crosses_lanes, %function
crosses_lanes:
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vldrw.32 q2, [r1], #16
	vrev64.32 q3, q2
	vpst
	vstrwt.32 q3, [r0], #16
	subs r2, #4
	bgt 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size crosses_lanes, . - crosses_lanes

@ The count falls by two.
@ expect other_step: does not fall by the number of lanes
	.global other_step
	.type other_step, %function
other_step:
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vpst
	vldrwt.32 q3, [r1], #16
	vpst
	vstrwt.32 q3, [r0], #16
	subs r2, #2
	bgt 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size other_step, . - other_step

@ The masks have different counts.
@ expect two_masks: tail masks differ
	.global two_masks
	.type two_masks, %function
two_masks:
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vpst
	vldrwt.32 q3, [r1], #16
	adds r3, r2, #1
	vctp.32 r3
	vpst
	vstrwt.32 q3, [r0], #16
	subs r2, #4
	bgt 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size two_masks, . - two_masks

@ A multiple of four makes an empty trip.
@ expect one_trip_more: not proved to be the element count
	.global one_trip_more
	.type one_trip_more, %function
one_trip_more:
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vpst
	vldrwt.32 q3, [r1], #16
	vpst
	vstrwt.32 q3, [r0], #16
	subs r2, #4
	bge 1b
9:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size one_trip_more, . - one_trip_more

@ Any of q0 to q3 may hold a result, so the last trip is made as it was and only the others lose their masks.
@ expect last_trip_apart: predicates cleaned; not tail-predicated: lanes past the tail reach q3
	.global last_trip_apart
	.type last_trip_apart, %function
last_trip_apart:
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vmov q3, q0
	vpsttt
	vldrwt.32 q2, [r1], #16
	vaddt.i32 q3, q2, q2
	vstrwt.32 q3, [r0], #16
	subs r2, #4
	bgt 1b
9:
	pop {r4, pc}
	.size last_trip_apart, . - last_trip_apart

@ The test is copied ahead of the loop, and moved to its end.
@ expect tests_first: tail-predicated (
	.global tests_first
	.type tests_first, %function
tests_first:
	@ lathe: returns r0
	adds r3, r2, #3
	lsrs r3, r3, #2
	cmn r2, #4
	add r3, r3, #1
	push {r4, lr}
	ite gt
	movgt r4, r3
	movle r4, #1
1:
	subs r4, #1
	bne 2f
	movs r0, #0
	pop {r4, pc}
2:
	vctp.32 r2
	vpstt
	vldrwt.32 q3, [r1], #16
	vstrwt.32 q3, [r0], #16
	subs r2, #4
	b 1b
	.size tests_first, . - tests_first

@ The fifteen greatest counts overflow to one trip, and are clamped.
@ expect rounded_up: tail-predicated (
	.global rounded_up
	.type rounded_up, %function
rounded_up:
	@ lathe: returns r0
	push {r4, lr}
	add r3, r2, #30
	adds lr, r2, #15
	it mi
	movmi lr, r3
	cmp r2, #0
	ble 9f
	asr lr, lr, #4
	cmp lr, #1
	it lt
	movlt lr, #1
	dls lr, lr
1:
	vctp.8 r2
	vpstt
	vldrbt.8 q3, [r1], #16
	vstrbt.8 q3, [r0], #16
	subs r2, #16
	le lr, 1b
9:
	movs r0, #0
	pop {r4, pc}
	.size rounded_up, . - rounded_up

@ This makes a trip too few for a count of 17.
@ expect rounded_short: the trip count is not proved
	.global rounded_short
	.type rounded_short, %function
rounded_short:
	@ lathe: returns r0
	push {r4, lr}
	add r3, r2, #30
	adds lr, r2, #14
	it mi
	movmi lr, r3
	cmp r2, #0
	ble 9f
	asr lr, lr, #4
	cmp lr, #1
	it lt
	movlt lr, #1
	dls lr, lr
1:
	vctp.8 r2
	vpstt
	vldrbt.8 q3, [r1], #16
	vstrbt.8 q3, [r0], #16
	subs r2, #16
	le lr, 1b
9:
	movs r0, #0
	pop {r4, pc}
	.size rounded_short, . - rounded_short

@ A choice by the tail mask is a copy.
@ expect chosen_by_tail: tail-predicated (
	.global chosen_by_tail
	.type chosen_by_tail, %function
chosen_by_tail:
	@ lathe: returns q0
	push {r4, lr}
	cmp r1, #0
	ble 9f
1:
	vctp.32 r1
	vpst
	vldrwt.32 q3, [r0], #16
	vadd.i32 q3, q3, q0
	vpsel q0, q3, q0
	subs r1, #4
	bgt 1b
9:
	pop {r4, pc}
	.size chosen_by_tail, . - chosen_by_tail

@ The lanes past the tail keep what they had.
@ expect chosen_within_tail: tail-predicated (
	.global chosen_within_tail
	.type chosen_within_tail, %function
chosen_within_tail:
	@ lathe: returns q0
	push {r4, lr}
	cmp r1, #0
	ble 9f
1:
	vctp.32 r1
	vpst
	vldrwt.32 q3, [r0], #16
	vpst
	vcmpt.s32 gt, q3, q0
	vpsel q0, q3, q0
	subs r1, #4
	bgt 1b
9:
	pop {r4, pc}
	.size chosen_within_tail, . - chosen_within_tail

@ The lanes past the tail change, and are returned.
@ expect chosen_past_tail: lanes past the tail reach q0
	.global chosen_past_tail
	.type chosen_past_tail, %function
chosen_past_tail:
	@ lathe: returns q0
	push {r4, lr}
	cmp r1, #0
	ble 9f
1:
	vctp.32 r1
	vpst
	vldrwt.32 q3, [r0], #16
	vpst
	vcmpt.s32 gt, q3, q0
	vpsel q0, q0, q3
	subs r1, #4
	bgt 1b
9:
	pop {r4, pc}
	.size chosen_past_tail, . - chosen_past_tail
