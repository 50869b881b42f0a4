@ The tail mask follows LR, so nothing may pass the instruction that writes it.
	.syntax unified
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	push {r4, lr}
	cmp r3, #0
	ble 2f
	movs r4, #2
	dlstp.32 lr, r3
1:
	vldrw.u32 q0, [r1]
	vldrw.u32 q1, [r2]
	veor q3, q0, q1
	vminv.u32 lr, q1
	vmla.s32 q3, q1, r4
	vsub.i32 q1, q1, q3
	vstrw.32 q3, [r0]
	adds r0, #16
	letp lr, 1b
2:
	movs r0, #0
	pop {r4, pc}
	.size fz_0_, . - fz_0_
