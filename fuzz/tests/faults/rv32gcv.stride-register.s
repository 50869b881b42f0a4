# The vector loop has no set-up code, and needs its stride on every trip.
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	blez a3, 2f
1:
	lw a5, 0(a1)
	addi a1, a1, 12
	addi a5, a5, 1
	sw a5, 0(a0)
	addi a0, a0, 4
	addi a3, a3, -1
	bnez a3, 1b
2:
	li a0, 0
	ret
	.size fz_0_, . - fz_0_
