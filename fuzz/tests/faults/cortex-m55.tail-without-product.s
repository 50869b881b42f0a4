@ The loop squares its floats for nothing, and the tail does not. Merged, the tail's lanes could overflow.
	.syntax unified
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	push {r4, lr}
	cmp r3, #0
	ble 3f
	vmov.i32 q3, #0
	lsrs r4, r3, #2
	beq 2f
	dls lr, r4
1:
	vldrw.32 q2, [r1], #16
	vfma.f32 q3, q2, q2
	vstrw.32 q2, [r0], #16
	le lr, 1b
2:
	ands r3, r3, #3
	beq 3f
	vctp.32 r3
	vpstt
	vldrwt.32 q2, [r1]
	vstrwt.32 q2, [r0]
3:
	movs r0, #0
	movs r1, #0
	pop {r4, pc}
	.size fz_0_, . - fz_0_
