# The count comes from an operation with one input.
	.abiversion 2
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	cmpdi 6, 0
	ble 2f
	cntlzw 7, 6
	add 6, 6, 7
	addi 6, 6, -22
	mtctr 6
1:
	lbz 7, 0(4)
	stb 7, 0(3)
	addi 3, 3, 1
	addi 4, 4, 1
	bdnz 1b
2:
	li 3, 0
	blr
	.size fz_0_, . - fz_0_
