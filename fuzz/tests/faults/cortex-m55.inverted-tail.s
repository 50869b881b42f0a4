@ An else slot inverts the disabled lanes of P0, which is read after the loop.
	.syntax unified
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	push {lr}
	cmp r3, #0
	ble 2f
1:
	vctp.32 r3
	vpstet
	vldrwt.u32 q0, [r1], #16
	vadde.i32 q2, q2, q2
	vstrwt.32 q0, [r0], #16
	subs r3, #4
	bgt 1b
2:
	vmov.i32 q2, #0
	vmov.i32 q0, #0
	vmrs r0, p0
	pop {pc}
	.size fz_0_, . - fz_0_
