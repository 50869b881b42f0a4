# power9 --ordinary-memory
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

# The two tests are not the same distance apart.
# expect uneven_halves: the counter may step past its limit or wrap
	.global uneven_halves
	.type uneven_halves, %function
uneven_halves:
	li 9, 0
1:
	stw 9, 0(3)
	addi 9, 9, 2
	cmpd 9, 5
	beq 9f
	stw 9, 0(4)
	addi 9, 9, 1
	cmpd 9, 5
	bne 1b
9:
	blr
	.size uneven_halves, . - uneven_halves

# This step has no size.
# expect half_turn: the value tested does not change by a constant step
	.global half_turn
	.type half_turn, %function
half_turn:
	li 8, 1
	sldi 8, 8, 63
	li 9, 0
1:
	stw 4, 0(3)
	add 9, 9, 8
	cmpdi 9, 0
	bne 1b
	blr
	.size half_turn, . - half_turn

# The call does not return, so it does not lead into the loop, and there is no warning.
	.global after_abort
	.type after_abort, %function
after_abort:
	cmpdi 5, 0
	beq 3f
	mtctr 5
1:
	bdnz 2f
	blr
3:
	bl abort
	nop
2:
	stwu 4, 4(3)
	b 1b
	.size after_abort, . - after_abort
