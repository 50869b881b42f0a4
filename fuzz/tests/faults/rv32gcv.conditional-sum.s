# Two floats are added to the total in turn, on some trips.
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	blez a3, 3f
1:
	flw fa4, 0(a1)
	flw fa5, 0(a2)
	lw a5, 0(a0)
	bltz a5, 2f
	fadd.s fa0, fa0, fa4
	fadd.s fa0, fa0, fa5
2:
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, 4
	addi a3, a3, -1
	bnez a3, 1b
3:
	fmv.x.w a0, fa0
	ret
	.size fz_0_, . - fz_0_
