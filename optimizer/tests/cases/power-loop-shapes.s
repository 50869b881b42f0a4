# power9
	.text

# A switch goes through CTR.
# expect switches: indirect branch
	.global switches
	.type switches, @function
switches:
	cmpdi 5,0
	blelr
1:
	ldu 9,8(4)
	cmpdi 7,9,0
	mtctr 9
	bnectr 7
	stdu 9,8(3)
	addic. 5,5,-1
	bne 1b
	blr
	.size switches, . - switches

# CTR brings a value into the loop.
# expect reads_counter: ctr is in use
	.global reads_counter
	.type reads_counter, @function
reads_counter:
	cmpdi 5,0
	blelr
1:
	mfctr 9
	stdu 9,8(3)
	addic. 5,5,-1
	bne 1b
	blr
	.size reads_counter, . - reads_counter

# The decrement also sets the carry bit, so it would have to stay.
# expect carry_is_read: would not pay
	.global carry_is_read
	.type carry_is_read, @function
carry_is_read:
	cmpdi 5,0
	blelr
1:
	stdu 4,8(3)
	addic. 5,5,-1
	bne 1b
	addze 3,4
	blr
	.size carry_is_read, . - carry_is_read

# The decrement must be on every trip.
# expect skips_decrement: no trip count
	.global skips_decrement
	.type skips_decrement, @function
skips_decrement:
	cmpdi 5,0
	blelr
1:
	ldu 9,8(4)
	cmpdi 9,0
	beq 1b
	addic. 5,5,-1
	bne 1b
	blr
	.size skips_decrement, . - skips_decrement

# A word that counts from zero makes 2^32 trips, and CTR is given as many.
# expect may_be_zero: made a hardware loop
	.global may_be_zero
	.type may_be_zero, @function
may_be_zero:
1:
	stbu 4,1(3)
	addi 5,5,-1
	cmpwi 5,0
	bne 1b
	blr
	.size may_be_zero, . - may_be_zero
