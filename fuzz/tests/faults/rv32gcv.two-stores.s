# Each copy of the unrolled body stores twice to one address.
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	blez a3, 2f
1:
	lw a5, 0(a1)
	sw a5, 0(a0)
	addi a5, a5, 1
	sw a5, 0(a0)
	lw a5, 4(a1)
	sw a5, 4(a0)
	addi a5, a5, 1
	sw a5, 4(a0)
	addi a0, a0, 8
	addi a1, a1, 8
	addi a3, a3, -1
	bnez a3, 1b
2:
	li a0, 0
	ret
	.size fz_0_, . - fz_0_
