# Both loops make the same trips, but their indices are not the same.
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	blez a3, 3f
	li t0, 0
1:
	li t1, 0
	li t2, 0
2:
	slli t3, t2, 1
	add t2, t2, t3
	add t2, t2, t1
	addi t1, t1, 1
	bne t1, a3, 2b
	add t2, t2, t0
	slli t3, t0, 2
	add t3, t3, a0
	sw t2, 0(t3)
	addi t0, t0, 1
	bne t0, a3, 1b
3:
	li a0, 0
	li a1, 0
	ret
	.size fz_0_, . - fz_0_
