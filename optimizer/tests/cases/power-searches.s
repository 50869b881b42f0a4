# power9 -O2 --ordinary-memory
	.abiversion 2
	.text

# `lxvl` reads up to the end of a block.
# expect length: vectorized
	.global length
	.type length, @function
length:
	# lathe: returns r3
	# lathe: vectorize
	addi 4,3,-1
1:
	lbzu 5,1(4)
	cmpwi 5,0
	bne 1b
	subf 3,3,4
	blr
	.size length, . - length

# Two copies of a test are rolled up, and CTR is read and set again.
# expect unrolled: vectorized
	.global unrolled
	.type unrolled, @function
unrolled:
	# lathe: returns r3
	# lathe: vectorize
	mtctr 5
1:
	lbz 5,0(3)
	cmpw 5,4
	beqlr
	lbz 5,1(3)
	addi 3,3,2
	cmpw 5,4
	beqlr
	bdnz 1b
	li 3,0
	blr
	.size unrolled, . - unrolled

# `stxvl` stores the lanes before the exit.
# expect copy: vectorized
	.global copy
	.type copy, @function
copy:
	# lathe: returns r3
	# lathe: vectorize
1:
	lbzu 5,1(4)
	stbu 5,1(3)
	cmpwi 5,0
	bne 1b
	blr
	.size copy, . - copy

# A part of a trip cannot be stored twice.
# expect unrolled_copy: does not move up its arrays
	.global unrolled_copy
	.type unrolled_copy, @function
unrolled_copy:
	# lathe: returns r3
1:
	lbzu 5,1(4)
	stbu 5,1(3)
	cmpwi 5,0
	beqlr
	lbzu 5,1(4)
	stbu 5,1(3)
	cmpwi 5,0
	bne 1b
	blr
	.size unrolled_copy, . - unrolled_copy

# No lane of a look-up can be left out.
# expect translate: a look-up in a loop
	.global translate
	.type translate, @function
translate:
	# lathe: returns r3
	# lathe: vectorize
	mtctr 7
1:
	lbzu 6,1(4)
	cmpwi 6,0
	beqlr
	lbzx 6,5,6
	stbu 6,1(3)
	bdnz 1b
	blr
	.size translate, . - translate

# The place of a maximum, in two steps and with a copied end.
# expect peak: vectorized
	.global peak
	.type peak, @function
peak:
	# lathe: returns r3
	mtctr 4
	lwz 10,0(3)
	li 9,0
	li 7,0
1:
	addi 9,9,1
	bdz 9f
2:
	lwz 8,4(3)
	cmpw 10,8
	bge 3f
	mr 10,8
	mr 7,9
3:
	lwzu 8,8(3)
	addi 9,9,1
	cmpw 10,8
	bge 1b
	mr 7,9
	mr 10,8
	addi 9,9,1
	bdnz 2b
9:
	extsw 3,7
	blr
	.size peak, . - peak

# The later element is seen first, so it wins a tie.
# expect crossed_peak: needs the last one's
	.global crossed_peak
	.type crossed_peak, @function
crossed_peak:
	# lathe: returns r3
	mtctr 4
	lis 10,0x8000
	li 9,0
	li 7,0
1:
	lwz 8,4(3)
	cmpw 10,8
	bge 2f
	mr 10,8
	mr 7,9
2:
	lwz 8,0(3)
	addi 9,9,1
	cmpw 10,8
	bge 3f
	mr 7,9
	mr 10,8
3:
	addi 9,9,1
	addi 3,3,8
	bdnz 1b
	extsw 3,7
	blr
	.size crossed_peak, . - crossed_peak
