# The copies of the unrolled body make their overlapping stores in different orders.
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	blez a3, 2f
1:
	lw a5, 0(a1)
	sb a5, 2(a0)
	sw a5, 0(a0)
	lw a5, 4(a1)
	sw a5, 4(a0)
	sb a5, 6(a0)
	addi a0, a0, 8
	addi a1, a1, 8
	addi a3, a3, -1
	bnez a3, 1b
2:
	li a0, 0
	ret
	.size fz_0_, . - fz_0_
