# The maximum is narrowed only after its wide start has been compared.
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	.option arch, +zbb
	blez a3, 2f
1:
	lb a5, 0(a1)
	addi a1, a1, 1
	max a4, a4, a5
	sext.b a4, a4
	addi a3, a3, -1
	bnez a3, 1b
2:
	mv a0, a4
	ret
	.size fz_0_, . - fz_0_
