# With a count below one, the loop still makes one trip.
	.global fz_0_
	.type fz_0_, %function
fz_0_:
1:
	lw a5, 0(a1)
	addi a1, a1, 4
	addi a5, a5, 1
	sw a5, 0(a0)
	addi a0, a0, 4
	addi a3, a3, -1
	bgtz a3, 1b
	li a0, 0
	ret
	.size fz_0_, . - fz_0_
