# The running maximum is kept with its sign, but compared without it.
	.option arch, +zba, +zbb
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	mv a0, a4
	blez a3, 2f
1:
	lh a5, 0(a1)
	zext.w t0, a0
	max a0, a5, t0
	sext.w a0, a0
	addi a1, a1, 2
	addi a3, a3, -1
	bnez a3, 1b
2:
	li a1, 0
	ret
	.size fz_0_, . - fz_0_
