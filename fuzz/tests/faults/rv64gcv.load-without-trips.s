# With no elements the pointer is null, and the loop never follows it.
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	blez a3, 0f
	andi a3, a3, 31
0:
	bltz a3, 2f
	sw zero, 0(a2)
	seqz t0, a3
	addi t0, t0, -1
	and a2, a2, t0
	li t0, 0
1:
	beq t0, a3, 2f
	lw t1, 0(a2)
	addw t1, t1, t0
	add t1, t1, a1
	lbu t2, 0(t1)
	sb t2, 0(a0)
	addi a0, a0, 1
	addi t0, t0, 1
	j 1b
2:
	li a0, 0
	li a1, 0
	ret
	.size fz_0_, . - fz_0_
