# power9 --ordinary-memory
	.text

# A count that is compared as a word is extended first.
# expect word_count: made a hardware loop
	.global word_count
	.type word_count, @function
word_count:
	cmpwi 5,0
	blelr
	li 9,0
1:
	stwu 4,4(3)
	addi 9,9,1
	cmpw 9,5
	bne 1b
	blr
	.size word_count, . - word_count

# The test moves to the bottom.
# expect top_tested: made a hardware loop
	.global top_tested
	.type top_tested, @function
top_tested:
	addi 9,5,1
1:
	cmpdi 9,1
	addi 9,9,-1
	bne 2f
	blr
2:
	stwu 4,4(3)
	b 1b
	.size top_tested, . - top_tested

# The counted exit is not the latch.
# expect counted_return: made a hardware loop
	.global counted_return
	.type counted_return, @function
counted_return:
	li 9,64
1:
	addic. 9,9,-1
	beqlr
	lwzu 10,4(3)
	cmpwi 10,0
	bne 1b
	blr
	.size counted_return, . - counted_return

# Both exits count.
# expect duplicated: made a hardware loop
	.global duplicated
	.type duplicated, @function
duplicated:
	add 5,4,5
1:
	lbzu 9,1(4)
	cmpld 4,5
	add 3,3,9
	beqlr
	lbzu 9,1(4)
	cmpld 4,5
	add 3,3,9
	bne 1b
	blr
	.size duplicated, . - duplicated

# CTR holds an address across the loop.
# expect counter_live: ctr is in use
	.global counter_live
	.type counter_live, @function
counter_live:
	mtctr 6
	li 9,64
1:
	stwu 4,4(3)
	addic. 9,9,-1
	bne 1b
	bctr
	.size counter_live, . - counter_live

# The inner loop takes CTR.
# expect nested: an inner loop has the loop counter
	.global nested
	.type nested, @function
nested:
	li 8,64
1:
	li 9,64
2:
	stwu 4,4(3)
	addic. 9,9,-1
	bne 2b
	addic. 8,8,-1
	bne 1b
	blr
	.size nested, . - nested

# A call may change CTR, which is worth a warning.
# expect clobbered: it makes a call
	.global clobbered
	.type clobbered, @function
clobbered:
	mtctr 5
1:
	bl other
	nop
	bdnz 1b
	blr
	.size clobbered, . - clobbered
