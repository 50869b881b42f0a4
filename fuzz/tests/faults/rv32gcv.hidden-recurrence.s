# The result passes from trip to trip through an instruction with no stated meaning.
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	mv t0, a0
	li a0, 0
	li a5, 0
	li a6, 2
1:
	bge a5, a3, 9f
	lw a4, 0(a1)
	div a0, a0, a6
	add a0, a0, a4
	sw a4, 0(t0)
	addi a1, a1, 4
	addi t0, t0, 4
	addi a5, a5, 1
	j 1b
9:
	ret
	.size fz_0_, . - fz_0_
