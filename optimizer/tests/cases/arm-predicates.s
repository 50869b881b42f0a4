@ cortex-m55 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ Neighbouring blocks merge, the compare opens one, and an inversion becomes an else slot.
	.global merges
	.type merges, %function
merges:
	@ lathe: returns r0 r1 q0
	vcmp.s32 gt, q0, q1
	vmrs r3, p0
	uxth r3, r3
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	vpnot
	vpst
	vstrwt.32 q1, [r0]
	bx lr
	.size merges, . - merges

@ A mask that is changed on its way round stays.
	.global edits_mask
	.type edits_mask, %function
edits_mask:
	vctp.32 r1
	vmrs r3, p0
	uxtb r3, r3
	vmsr p0, r3
	vpst
	vstrwt.32 q0, [r0]
	bx lr
	.size edits_mask, . - edits_mask

@ Addresses get their own pointers, and the invariant leaves.
@ expect streams: pointer steps folded
@ expect streams: invariants hoisted
	.global streams
	.type streams, %function
streams:
	@ lathe: returns r0 r1 q0
	push {r4, lr}
	movs r2, #0
1:
	vdup.32 q2, r1
	adds r3, r0, r2
	vstrw.32 q2, [r3]
	adds r2, #16
	cmp r2, #256
	bne 1b
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size streams, . - streams

@ The mask that is used first is made last, and stays in P0.
	.global exchanges
	.type exchanges, %function
exchanges:
	@ lathe: returns r0 r1 q0
	vcmp.f32 eq, q0, zr
	vmrs r2, p0
	vcmp.f32 lt, q0, zr
	vmrs r3, p0
	vabs.f32 q0, q0
	sxth r2, r2
	vmsr p0, r2
	vpst
	vdupt.32 q0, r1
	vmsr p0, r3
	vpst
	vnegt.f32 q0, q0
	bx lr
	.size exchanges, . - exchanges

@ The first compare's input is gone by the second.
	.global input_changes
	.type input_changes, %function
input_changes:
	@ lathe: returns r0 r1 q0
	vcmp.f32 eq, q0, zr
	vmrs r2, p0
	vabs.f32 q0, q0
	vcmp.f32 lt, q0, zr
	vmrs r3, p0
	vabs.f32 q0, q0
	sxth r2, r2
	vmsr p0, r2
	vpst
	vdupt.32 q0, r1
	vmsr p0, r3
	vpst
	vnegt.f32 q0, q0
	bx lr
	.size input_changes, . - input_changes

@ The first mask is read for another purpose.
	.global mask_is_stored
	.type mask_is_stored, %function
mask_is_stored:
	@ lathe: returns r0 r1 q0
	vcmp.f32 eq, q0, zr
	vmrs r2, p0
	vcmp.f32 lt, q0, zr
	vmrs r3, p0
	vabs.f32 q0, q0
	str r2, [r0]
	sxth r2, r2
	vmsr p0, r2
	vpst
	vdupt.32 q0, r1
	vmsr p0, r3
	vpst
	vnegt.f32 q0, q0
	bx lr
	.size mask_is_stored, . - mask_is_stored

@ The second mask is used before the first comes back.
	.global second_is_used
	.type second_is_used, %function
second_is_used:
	@ lathe: returns r0 r1 q0
	vcmp.f32 eq, q0, zr
	vmrs r2, p0
	vcmp.f32 lt, q0, zr
	vmrs r3, p0
	vpsel q0, q1, q0
	sxth r2, r2
	vmsr p0, r2
	vpst
	vdupt.32 q0, r1
	vmsr p0, r3
	vpst
	vnegt.f32 q0, q0
	bx lr
	.size second_is_used, . - second_is_used

@ The extension is seen by more than P0.
	.global extension_is_stored
	.type extension_is_stored, %function
extension_is_stored:
	sxth r2, r2
	str r2, [r0]
	vmsr p0, r2
	vpst
	vdupt.32 q0, r1
	bx lr
	.size extension_is_stored, . - extension_is_stored

@ Only later code reads the copy, which runs while the second load waits for the first.
@ expect hidden: left alone
	.global hidden
	.type hidden, %function
hidden:
	push {lr}
	dls lr, r2
1:
	vldrw.32 q0, [r0], #16
	mov r1, r3
	vldrw.32 q1, [r0], #16
	vmlava.s32 r12, q0, q1
	le lr, 1b
	mov r0, r12
	pop {pc}
	.size hidden, . - hidden

@ Inline assembly saves the first mask.
	.global saved_inline
	.type saved_inline, %function
saved_inline:
	vcmp.f32 eq, q0, zr
@ 1 "a.c" 1
	vmrs r2, p0
@ 0 "" 2
	vcmp.f32 lt, q0, zr
	vmrs r3, p0
	vabs.f32 q0, q0
	vmsr p0, r2
	vpst
	vdupt.32 q0, r1
	vmsr p0, r3
	vpst
	vnegt.f32 q0, q0
	bx lr
	.size saved_inline, . - saved_inline
