@ The splat writes only its active lanes, so the word that was moved in before it stays.
	.syntax unified
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	vldrb.8 q1, [r2]
	vctp.8 r3
	mvn r12, #2
	vmov s4, r12
	vpst
	vdupt.8 q1, r12
	vstrb.8 q1, [r0]
	vmov r0, s4
	movs r1, #0
	bx lr
	.size fz_0_, . - fz_0_
