# rv32gcv -O2 --ordinary-memory
	.option arch, +zba, +zbb
	.text

# Lanes are no wider than a register.
# expect doubles: an element does not fit lanes of 32 bits
	.global doubles
	.type doubles, @function
doubles:
	blez a3, 9f
1:
	fld fa5, 0(a1)
	fadd.d fa5, fa5, fa0
	fsd fa5, 0(a0)
	addi a0, a0, 8
	addi a1, a1, 8
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size doubles, . - doubles

# A sum of 64 bits is kept in two registers, with its carry.
# expect long_total: vectorized
	.global long_total
	.type long_total, @function
long_total:
	blez a3, 9f
1:
	lw a4, 0(a2)
	add a0, a0, a4
	sltu a4, a0, a4
	add a1, a1, a4
	addi a2, a2, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size long_total, . - long_total
