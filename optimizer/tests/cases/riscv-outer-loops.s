# rv32gcv -O2 --ordinary-memory
	.text

# Each lane makes one output.
# expect filter: the loop around it is vectorized instead
	.global filter
	.type filter, @function
filter:
	blez a3, 9f
	blez a4, 9f
1:
	mv t0, a1
	mv t1, a2
	mv t2, a4
	li t3, 0
2:
	lw t4, 0(t0)
	lw t5, 0(t1)
	mul t4, t4, t5
	add t3, t3, t4
	addi t0, t0, 4
	addi t1, t1, 4
	addi t2, t2, -1
	bnez t2, 2b
	sw t3, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size filter, . - filter

# The inner loop may carry any recurrence.
# expect polynomial: the loop around it is vectorized instead
	.global polynomial
	.type polynomial, @function
polynomial:
	blez a3, 9f
	blez a4, 9f
1:
	mv t0, a1
	mv t1, a2
	mv t2, a4
	li t3, 0
2:
	lw t4, 0(t0)
	lw t5, 0(t1)
	mul t3, t3, t4
	add t3, t3, t5
	addi t0, t0, 4
	addi t1, t1, 4
	addi t2, t2, -1
	bnez t2, 2b
	sw t3, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size polynomial, . - polynomial

# A test of the inner count moves before the outer loop.
# expect guarded: the loop around it is vectorized instead
	.global guarded
	.type guarded, @function
guarded:
	blez a3, 9f
	blez a4, 9f
1:
	mv t0, a1
	mv t1, a2
	mv t2, a5
	li t3, 0
	blez a5, 3f
2:
	lw t4, 0(t0)
	lw t5, 0(t1)
	mul t4, t4, t5
	add t3, t3, t4
	addi t0, t0, 4
	addi t1, t1, 4
	addi t2, t2, -1
	bnez t2, 2b
3:
	sw t3, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size guarded, . - guarded

# A step that is known only at run time must not be negative.
# expect pitched: the loop around it is vectorized instead
	.global pitched
	.type pitched, @function
pitched:
	blez a3, 9f
	blez a4, 9f
1:
	mv t0, a1
	mv t1, a2
	mv t2, a4
	li t3, 0
2:
	lw t4, 0(t0)
	lw t5, 0(t1)
	mul t4, t4, t5
	add t3, t3, t4
	addi t0, t0, 4
	add t1, t1, a5
	addi t2, t2, -1
	bnez t2, 2b
	sw t3, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size pitched, . - pitched

# Lanes cannot run the inner loop in step if its count changes,
# expect triangle: does not make the same trips
	.global triangle
	.type triangle, @function
triangle:
	blez a3, 9f
	blez a4, 9f
1:
	mv t0, a1
	mv t1, a2
	mv t2, a3
	li t3, 0
2:
	lw t4, 0(t0)
	lw t5, 0(t1)
	mul t4, t4, t5
	add t3, t3, t4
	addi t0, t0, 4
	addi t1, t1, 4
	addi t2, t2, -1
	bnez t2, 2b
	sw t3, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size triangle, . - triangle

# or if only some trips run it.
# expect sometimes: does not make the same trips
	.global sometimes
	.type sometimes, @function
sometimes:
	blez a3, 9f
	blez a4, 9f
1:
	mv t0, a1
	mv t1, a2
	mv t2, a4
	lw t3, 0(a0)
	beqz t3, 3f
2:
	lw t4, 0(t0)
	lw t5, 0(t1)
	mul t4, t4, t5
	add t3, t3, t4
	addi t0, t0, 4
	addi t1, t1, 4
	addi t2, t2, -1
	bnez t2, 2b
3:
	sw t3, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size sometimes, . - sometimes

# Every outer trip stores to the same elements.
# expect stores_inside: stores where other trips of its own may reach
	.global stores_inside
	.type stores_inside, @function
stores_inside:
	blez a3, 9f
	blez a4, 9f
1:
	mv t0, a1
	mv t1, a2
	mv t2, a4
	li t3, 0
2:
	lw t4, 0(t0)
	lw t5, 0(t1)
	add t3, t4, t5
	sw t3, 0(t1)
	addi t0, t0, 4
	addi t1, t1, 4
	addi t2, t2, -1
	bnez t2, 2b
	sw a4, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size stores_inside, . - stores_inside

# A store before the inner loop is checked against all that it reads.
# expect stores_first: the loop around it is vectorized instead
	.global stores_first
	.type stores_first, @function
stores_first:
	blez a3, 9f
	blez a4, 9f
1:
	mv t0, a1
	mv t1, a2
	mv t2, a4
	sw zero, 0(a0)
	li t3, 0
2:
	lw t4, 0(t0)
	lw t5, 0(t1)
	mul t4, t4, t5
	add t3, t3, t4
	addi t0, t0, 4
	addi t1, t1, 4
	addi t2, t2, -1
	bnez t2, 2b
	sw t3, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size stores_first, . - stores_first

# The total passes from one outer trip to the next through the inner loop.
# expect runs_on: needs the last one's t3
	.global runs_on
	.type runs_on, @function
runs_on:
	li t3, 0
	blez a3, 9f
	blez a4, 9f
1:
	mv t0, a1
	mv t1, a2
	mv t2, a4
2:
	lw t4, 0(t0)
	lw t5, 0(t1)
	mul t4, t4, t5
	add t3, t3, t4
	addi t0, t0, 4
	addi t1, t1, 4
	addi t2, t2, -1
	bnez t2, 2b
	sw t3, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size runs_on, . - runs_on

# A load that passes for invariant may not be so across the outer store.
# expect rereads: one address on every trip
	.global rereads
	.type rereads, @function
rereads:
	blez a3, 9f
	blez a4, 9f
1:
	mv t0, a1
	mv t1, a2
	mv t2, a4
	li t3, 0
2:
	lw t4, 0(t0)
	lw t5, 0(t1)
	lw t6, 0(a5)
	add t4, t4, t5
	mul t4, t4, t6
	add t3, t3, t4
	addi t0, t0, 4
	addi t1, t1, 4
	addi t2, t2, -1
	bnez t2, 2b
	sw t3, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size rereads, . - rereads

# What the inner loop loaded last is no thread.
# expect last_element: what its inner loop leaves in t5
	.global last_element
	.type last_element, @function
last_element:
	blez a3, 9f
	blez a4, 9f
1:
	mv t0, a1
	mv t1, a2
	mv t2, a4
	li t3, 0
2:
	lw t4, 0(t0)
	lw t5, 0(t1)
	mul t4, t4, t5
	add t3, t3, t4
	addi t0, t0, 4
	addi t1, t1, 4
	addi t2, t2, -1
	bnez t2, 2b
	add t3, t3, t5
	sw t3, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size last_element, . - last_element

# A signed element times an unsigned tap has no widening form.
# expect mixed_signs: vectorized
	.global mixed_signs
	.type mixed_signs, %function
mixed_signs:
1:
	mv t0, a1
	mv t1, a2
	li t2, 0
	li t5, 0
2:
	lh t3, 0(t0)
	lhu t4, 0(t1)
	mul t3, t3, t4
	slli t4, t2, 1
	add t2, t2, t4
	add t2, t2, t3
	addi t0, t0, 2
	addi t1, t1, 2
	addi t5, t5, 1
	bne t5, a4, 2b
	sw t2, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 2
	addi a3, a3, -1
	bnez a3, 1b
	li a0, 0
	li a1, 0
	ret
	.size mixed_signs, . - mixed_signs

# The inner address does not rise evenly.
# expect squared_index: an address has no known bounds
	.global squared_index
	.type squared_index, %function
squared_index:
1:
	mv t0, a1
	mv t1, a2
	li t2, 0
	li t5, 0
2:
	mul t3, t5, t5
	add t3, t3, a1
	lbu t3, 0(t3)
	slli t4, t2, 1
	add t2, t2, t4
	add t2, t2, t3
	addi t0, t0, 2
	addi t1, t1, 2
	addi t5, t5, 1
	bne t5, a4, 2b
	sw t2, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 2
	addi a3, a3, -1
	bnez a3, 1b
	li a0, 0
	li a1, 0
	ret
	.size squared_index, . - squared_index

# A nest is not turned round.
# expect falling_rows: vectorized
	.global falling_rows
	.type falling_rows, %function
falling_rows:
1:
	mv t2, a3
	li t5, 0
2:
	slli t4, t2, 1
	add t2, t2, t4
	xor t2, t2, t5
	addi t5, t5, 1
	bne t5, a4, 2b
	sw t2, 0(a0)
	addi a0, a0, -4
	addi a3, a3, -1
	bnez a3, 1b
	li a0, 0
	li a1, 0
	ret
	.size falling_rows, . - falling_rows
