# Two stores are alike but for their width, so neither is a copy of the other.
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	blez a3, 2f
1:
	lw a4, 0(a1)
	sb a4, 0(a0)
	lw a4, 4(a1)
	sh a4, 1(a0)
	addi a0, a0, 2
	addi a1, a1, 8
	addi a3, a3, -1
	bnez a3, 1b
2:
	li a0, 0
	li a1, 0
	ret
	.size fz_0_, . - fz_0_
