# Signed bytes are folded into an unsigned word.
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	li 3, 0
	cmpdi 6, 0
	ble 2f
	mtctr 6
1:
	lbz 9, 0(4)
	extsb 9, 9
	or 3, 3, 9
	clrldi 3, 3, 32
	addi 4, 4, 1
	bdnz 1b
2:
	li 4, 0
	blr
	.size fz_0_, . - fz_0_
