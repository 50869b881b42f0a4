# rv32gcv -O2 --ordinary-memory
	.option arch, rv32imc_zve32x
	.text

# Zve32x has lanes of 32 bits.
# expect adds: vectorized
	.global adds
	.type adds, @function
adds:
	blez a3, 9f
1:
	lw a4, 0(a1)
	lw a5, 0(a2)
	add a4, a4, a5
	sw a4, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size adds, . - adds

# It has no element for a sum of two words.
# expect long_sum: a sum does not fit lanes of 32 bits
	.global long_sum
	.type long_sum, @function
long_sum:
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
	.size long_sum, . - long_sum
