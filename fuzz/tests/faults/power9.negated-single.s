# `fneg` is the same instruction for floats of either precision.
	.abiversion 2
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	cmpdi 6, 0
	ble 2f
	mtctr 6
1:
	lfs 0, 0(4)
	fneg 0, 0
	stfs 0, 0(3)
	addi 3, 3, 4
	addi 4, 4, 4
	bdnz 1b
2:
	li 3, 0
	blr
	.size fz_0_, . - fz_0_
