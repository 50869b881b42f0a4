# Every element of the first array is odd, so the loop never follows its second pointer, which is null.
	.global fz_0_
	.type fz_0_, %function
fz_0_:
	li t0, 8
	blt a3, t0, 9f
	li t0, 0x0101010101010101
	sd t0, 0(a1)
	li t0, -1
	sb t0, 7(a1)
	li a2, 0
	lb a4, 0(a1)
	# lathe: vectorize
1:
	andi a4, a4, 1
	bnez a4, 2f
	lb a3, 0(a2)
	beqz a3, 9f
2:
	lb a4, 1(a1)
	addi a1, a1, 1
	addi a2, a2, 1
	bgez a4, 1b
9:
	li a0, 0
	li a1, 0
	ret
	.size fz_0_, . - fz_0_
