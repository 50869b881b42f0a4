# power9 -O2 --ordinary-memory
	.machine power9
	.abiversion 2
	.text

# Two copies share a store of halfwords, whose values are those from before the trip.
# expect delayed_columns: the loop around it is vectorized instead
	.global delayed_columns
	.type delayed_columns, @function
delayed_columns:
	# lathe: returns r3
	cmpdi 6, 0
	blelr
	# lathe: vectorize width=4 interleave=2
1:
	li 7, 20
	mtctr 7
	mr 9, 3
	li 8, 1
2:
	lha 5, 0(9)
	sth 8, 0(9)
	addi 9, 9, 256
	srawi 8, 5, 1
	bdnz 2b
	addi 3, 3, 2
	addi 6, 6, -1
	cmpdi 6, 0
	bne 1b
	blr
	.size delayed_columns, . - delayed_columns
