# rv64gcv -O2 --ordinary-memory
	.attribute unaligned_access, 1
	.text

# The file may make misaligned accesses, on which a vector unit may trap.
# expect checked: vectorized
	.global checked
	.type checked, @function
checked:
	blez a2, 9f
1:
	lw a4, 0(a1)
	not a4, a4
	sw a4, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, -1
	bnez a2, 1b
9:
	ret
	.size checked, . - checked

# No check before the loop covers these addresses.
# expect unscaled: a table that may be misaligned
	.global unscaled
	.type unscaled, @function
unscaled:
	blez a2, 9f
1:
	lbu a4, 0(a1)
	add a4, a4, a3
	lw a4, 0(a4)
	sw a4, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 1
	addi a2, a2, -1
	bnez a2, 1b
9:
	ret
	.size unscaled, . - unscaled
