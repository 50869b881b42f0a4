@ cortex-m55
	.syntax unified
	.thumb
	.text

@ Neighbouring blocks merge, the compare opens one, and an inversion becomes an else slot.
	.global merges
	.type merges, %function
merges:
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
