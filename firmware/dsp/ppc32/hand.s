# Kernels written in assembly, with compare-and-branch loops that Lathe moves to the count register.
# The code suits both word sizes.

	.text

	.global add_i32_hand
	.type add_i32_hand, @function
add_i32_hand:
	cmpwi r6, 0
	blelr
	subi r3, r3, 4
	subi r4, r4, 4
	subi r5, r5, 4
1:	lwzu r7, 4(r4)
	lwzu r8, 4(r5)
	add r7, r7, r8
	stwu r7, 4(r3)
	subi r6, r6, 1
	cmpwi r6, 0
	bne 1b
	blr
	.size add_i32_hand, . - add_i32_hand

	.global sum_u8_hand
	.type sum_u8_hand, @function
sum_u8_hand:
	subi r5, r3, 1
	li r3, 0
	li r6, 0
1:	cmpw r6, r4
	bge 2f
	lbzu r7, 1(r5)
	add r3, r3, r7
	addi r6, r6, 1
	b 1b
2:	clrlwi r3, r3, 0
	blr
	.size sum_u8_hand, . - sum_u8_hand
