# The minimum fits a narrow lane although one of its inputs does not.
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	.option arch, +zbb
	blez a3, 2f
1:
	lbu a5, 0(a1)
	lbu a4, 0(a2)
	slli a4, a4, 1
	min a5, a5, a4
	sb a5, 0(a0)
	addi a0, a0, 1
	addi a1, a1, 1
	addi a2, a2, 1
	addi a3, a3, -1
	bnez a3, 1b
2:
	li a0, 0
	ret
	.size fz_0_, . - fz_0_
