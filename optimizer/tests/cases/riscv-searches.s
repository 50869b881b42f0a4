# rv64gcv -O2 --ordinary-memory
	.text

# A fault-only-first load says how many lanes it has read.
# expect length: vectorized
	.global length
	.type length, @function
length:
	# lathe: returns a0
	mv a1, a0
1:
	lbu a2, 0(a1)
	addi a1, a1, 1
	bnez a2, 1b
	sub a0, a1, a0
	ret
	.size length, . - length

# The count is the distance between two pointers, of which peeled trips have moved one.
# expect find: vectorized
	.global find
	.type find, @function
find:
	# lathe: returns a0
	add a2, a0, a2
1:
	lbu a3, 0(a0)
	beq a3, a1, 9f
	addi a0, a0, 1
	bne a0, a2, 1b
	li a0, 0
9:
	ret
	.size find, . - find

# A register that holds the next element is loaded again for the scalar loop.
# expect compare: vectorized
	.global compare
	.type compare, @function
compare:
	# lathe: returns a0
	# lathe: vectorize
	lbu a2, 0(a0)
1:
	lbu a3, 0(a1)
	bne a2, a3, 9f
	addi a0, a0, 1
	addi a1, a1, 1
	lbu a2, 0(a0)
	bnez a2, 1b
9:
	ret
	.size compare, . - compare

# The vector is cut to the lanes before the exit, for the store and the total.
# expect copy_and_join: vectorized
	.global copy_and_join
	.type copy_and_join, @function
copy_and_join:
	# lathe: returns a0
	# lathe: vectorize
	li a4, 0
1:
	lhu a3, 0(a1)
	beqz a3, 9f
	sh a3, 0(a0)
	or a4, a4, a3
	addi a0, a0, 2
	addi a1, a1, 2
	addi a2, a2, -1
	bnez a2, 1b
9:
	mv a0, a4
	ret
	.size copy_and_join, . - copy_and_join

# The element that guards the second load is one that the trip before has loaded.
# expect guarded: only under a condition
	.global guarded
	.type guarded, @function
guarded:
	# lathe: returns a0
	lw a4, 0(a0)
1:
	andi a4, a4, 1
	bnez a4, 2f
	lw a3, 0(a1)
	beqz a3, 9f
2:
	lw a4, 4(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	bgez a4, 1b
9:
	ret
	.size guarded, . - guarded

# Lanes past the exit may hold a NaN.
# expect floats: could raise a float exception
	.global floats
	.type floats, @function
floats:
	# lathe: returns a0
1:
	flw ft0, 0(a0)
	flt.s a2, fa0, ft0
	bnez a2, 9f
	addi a0, a0, 4
	addi a1, a1, -1
	bnez a1, 1b
9:
	ret
	.size floats, . - floats

# Only a count could show that the index does not wrap.
# expect narrow_index: has no count
	.global narrow_index
	.type narrow_index, @function
narrow_index:
	# lathe: returns a0
1:
	slli a2, a1, 32
	srli a2, a2, 32
	add a2, a0, a2
	lbu a2, 0(a2)
	addiw a1, a1, 1
	beqz a2, 9f
	lbu a2, 0(a3)
	addi a3, a3, 1
	bnez a2, 1b
9:
	mv a0, a1
	ret
	.size narrow_index, . - narrow_index

# The loop is entered at a copy of its end, so it looks like a nest.
# expect peak: vectorized
# expect peak: one loop with the one inside it
	.global peak
	.type peak, @function
peak:
	# lathe: returns a0
	lw a6, 0(a0)
	addi a4, a0, 4
	li a5, 0
	li a0, 0
1:
	addiw a5, a5, 1
	beq a1, a5, 9f
2:
	lw a3, 0(a4)
	addi a4, a4, 4
	bge a6, a3, 1b
	mv a0, a5
	addiw a5, a5, 1
	mv a6, a3
	bne a1, a5, 2b
9:
	ret
	.size peak, . - peak

# Here the two ends test other limits, so nothing is copied.
# expect other_ends: can leave before its count runs out
	.global other_ends
	.type other_ends, @function
other_ends:
	# lathe: returns a0
	li a5, 0
1:
	addi a5, a5, 1
	beq a1, a5, 9f
2:
	lw a3, 0(a0)
	addi a0, a0, 4
	bltz a3, 1b
	sw zero, -4(a0)
	addi a5, a5, 1
	bne a2, a5, 2b
9:
	ret
	.size other_ends, . - other_ends
