# Signed bytes are folded into an unsigned word.
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	li a0, 0
	blez a3, 2f
1:
	lb t0, 0(a1)
	xor a0, a0, t0
	slli a0, a0, 32
	srli a0, a0, 32
	addi a1, a1, 1
	addi a3, a3, -1
	bnez a3, 1b
2:
	li a1, 0
	ret
	.size fz_0_, . - fz_0_
