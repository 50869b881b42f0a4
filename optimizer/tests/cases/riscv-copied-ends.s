# rv64gcv -O2 --ordinary-memory
	.text

# Nothing shows that the step divides the distance, so that is checked.
# expect records: vectorized
	.global records
	.type records, @function
records:
# lathe: returns a0
	add a2, a0, a2
1:
	lw t0, 0(a1)
	lw t1, 4(a1)
	lw t2, 8(a1)
	addw t0, t0, a3
	addw t1, t1, a3
	addw t2, t2, a3
	sw t0, 0(a0)
	sw t1, 4(a0)
	sw t2, 8(a0)
	addi a0, a0, 12
	addi a1, a1, 12
	bne a0, a2, 1b
	ret
	.size records, . - records

# The second test is copied into both sides of the first, and the store into both sides of the second.
# expect copied_test: vectorized
	.global copied_test
	.type copied_test, @function
copied_test:
# lathe: returns a0
	li t3, 100
1:
	lbu t0, 0(a1)
	lbu t1, 0(a2)
	addi a1, a1, 1
	addi a2, a2, 1
	bleu t0, t3, 2f
	li t0, 7
	bleu t1, t3, 3f
	j 4f
2:
	bgtu t1, t3, 4f
3:
	add t0, t0, t1
	sb t0, 0(a0)
	add a0, a0, a4
	bne a1, a3, 1b
	j 5f
4:
	sb t0, 0(a0)
	add a0, a0, a4
	bne a1, a3, 1b
5:
	ret
	.size copied_test, . - copied_test
