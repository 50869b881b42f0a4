# An integer's bits in a float register are a tiny double, and no single.
	.abiversion 2
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	cmpdi 6, 0
	ble 2f
	mtctr 6
	addi 3, 3, -4
	addi 4, 4, -4
1:
	lwzu 9, 4(4)
	mtvsrwz 0, 9
	fadds 0, 0, 0
	stfsu 0, 4(3)
	bdnz 1b
2:
	li 3, 0
	blr
	.size fz_0_, . - fz_0_
