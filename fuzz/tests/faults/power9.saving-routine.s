# The call leaves CTR alone, so there is nothing to warn of.
	.abiversion 2
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	mflr 0
	li 9, 5
	mtctr 9
	bl _savegpr0_31
1:
	lwz 31, 0(4)
	stw 31, 0(3)
	addi 3, 3, 4
	bdnz 1b
	li 3, 0
	b _restgpr0_31
	.size fz_0_, . - fz_0_
