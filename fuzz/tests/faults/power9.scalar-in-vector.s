# A scalar is in one of the upper 32 VSX registers.
	.abiversion 2
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	cmpdi 6,0
	ble 9f
	mtvsrd 34,7
	vspltb 2,2,7
	mtctr 6
1:
	stxsd 2,0(3)
	addi 3,3,8
	bdnz 1b
9:
	li 3,0
	blr
	.size fz_0_, . - fz_0_
