@ Under tail predication `vpnot` clears the disabled lanes of P0, and an else slot would not.
	.syntax unified
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	push {lr}
	cmp r3, #0
	ble 2f
	dlstp.32 lr, r3
1:
	vldrw.u32 q0, [r1], #16
	vcmp.s32 gt, q0, zr
	vpst
	vstrwt.32 q0, [r0]
	vpnot
	vpst
	vstrwt.32 q0, [r2]
	adds r0, #16
	adds r2, #16
	letp lr, 1b
2:
	vmrs r0, p0
	pop {pc}
	.size fz_0_, . - fz_0_
