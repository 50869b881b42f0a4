# power9 -O2 --ordinary-memory
	.text

# Two copies of the body are rolled up again.
# expect unrolled: vectorized
	.global unrolled
	.type unrolled, @function
unrolled:
	mtctr 5
	cmpdi 5,0
	blelr
1:
	lwz 9,0(4)
	not 9,9
	stw 9,0(3)
	lwz 9,4(4)
	not 9,9
	stw 9,4(3)
	addi 3,3,8
	addi 4,4,8
	bdnz 1b
	blr
	.size unrolled, . - unrolled

# VSX has no masked store.
# expect conditional: a conditional store
	.global conditional
	.type conditional, @function
conditional:
	mtctr 5
1:
	lwzu 9,4(4)
	cmpwi 9,0
	ble 2f
	stw 9,0(3)
2:
	addi 3,3,4
	bdnz 1b
	blr
	.size conditional, . - conditional

# Three fields are picked out of their records by permutation.
# expect fields: vectorized
	.global fields
	.type fields, @function
fields:
	cmpdi 5,0
	blelr
	mtctr 5
1:
	lhz 8,0(4)
	lhz 9,2(4)
	lhz 10,4(4)
	add 8,8,9
	xor 8,8,10
	sth 8,0(3)
	addi 3,3,2
	addi 4,4,6
	bdnz 1b
	blr
	.size fields, . - fields

# The bytes between these elements may not be read, so each lane makes its own access.
# expect gaps: vectorized
	.global gaps
	.type gaps, @function
gaps:
	cmpdi 5,0
	blelr
	mtctr 5
	# lathe: vectorize width=4 interleave=1
1:
	lwz 8,0(4)
	not 8,8
	stw 8,0(3)
	addi 3,3,12
	addi 4,4,20
	bdnz 1b
	blr
	.size gaps, . - gaps

# Only the low half of the register is a maximum.
# expect low_maximum: vectorized
	.global low_maximum
	.type low_maximum, @function
low_maximum:
	cmpdi 5,0
	blelr
	mtctr 5
1:
	lhzu 10,2(4)
	extsh 9,3
	extsh 8,10
	cmpw 9,8
	bge 2f
	mr 3,10
2:
	bdnz 1b
	extsh 3,3
	blr
	.size low_maximum, . - low_maximum

# Here the rest of it is read too.
# expect whole_maximum: needs the last one's r3
	.global whole_maximum
	.type whole_maximum, @function
whole_maximum:
	cmpdi 5,0
	blelr
	mtctr 5
1:
	lhzu 10,2(4)
	extsh 9,3
	extsh 8,10
	cmpw 9,8
	bge 2f
	mr 3,10
2:
	bdnz 1b
	addi 3,3,1
	blr
	.size whole_maximum, . - whole_maximum

# The vector loop leaves by way of what stands before the test.
# expect tested_first: vectorized
	.global tested_first
	.type tested_first, @function
tested_first:
	li 9,0
	li 10,0
1:
	cmpd 10,5
	extsw 3,9
	bge 9f
	lbzx 8,4,10
	add 9,9,8
	addi 10,10,1
	b 1b
9:
	blr
	.size tested_first, . - tested_first

# A copy of such a register is read whole.
# expect copied_maximum: needs the last one's r3
	.global copied_maximum
	.type copied_maximum, @function
copied_maximum:
	cmpdi 5,0
	blelr
	mtctr 5
1:
	mr 7,3
	lhzu 10,2(4)
	extsh 9,3
	extsh 8,10
	cmpw 9,8
	bge 2f
	mr 3,10
2:
	bdnz 1b
	extsh 3,3
	std 7,0(6)
	blr
	.size copied_maximum, . - copied_maximum

# Two copies would see one index.
# expect indexed_rows: an index keeps copies
	.global indexed_rows
	.type indexed_rows, %function
indexed_rows:
	# lathe: vectorize interleave=2
	li 9, 0
1:
	mr 10, 9
	mtctr 5
2:
	mulli 10, 10, 3
	xor 10, 10, 6
	bdnz 2b
	stwu 10, 4(3)
	addi 9, 9, 1
	cmpd 9, 4
	bne 1b
	blr
	.size indexed_rows, . - indexed_rows

# One vector holds less than a trip.
# expect trip_too_wide: its scalar loop cannot finish
	.global trip_too_wide
	.type trip_too_wide, %function
trip_too_wide:
	# lathe: vectorize width=4 interleave=1
	mtctr 5
1:
	lwz 9, 0(4)
	stw 9, 0(3)
	lwz 9, 8(4)
	stw 9, 4(3)
	lwz 9, 16(4)
	stw 9, 8(3)
	lwz 9, 24(4)
	stw 9, 12(3)
	lwz 9, 32(4)
	stw 9, 16(3)
	lwz 9, 40(4)
	stw 9, 20(3)
	lwz 9, 48(4)
	stw 9, 24(3)
	lwz 9, 56(4)
	stw 9, 28(3)
	addi 4, 4, 64
	addi 3, 3, 32
	bdnz 1b
	blr
	.size trip_too_wide, . - trip_too_wide

# The routine that saves r30 and r31 reads them, so the loop before it may not use them.
# expect late_prologue: not enough free registers
	.global late_prologue
	.type late_prologue, %function
late_prologue:
	mtctr 5
1:
	lwzu 0, 4(4)
	addi 0, 0, 1
	stwu 0, 4(3)
	bdnz 1b
	mflr 0
	bl _savegpr0_30
	stdu 1, -48(1)
	li 30, 1
	li 31, 2
	bl elsewhere
	nop
	add 3, 30, 31
	addi 1, 1, 48
	b _restgpr0_30
	.size late_prologue, . - late_prologue

# A few of these steps overflow a word.
	.global vast_step
	.type vast_step, %function
vast_step:
	li 8, 1
	sldi 8, 8, 62
	li 7, 0
	mtctr 5
1:
	lwz 9, 0(4)
	add 7, 7, 9
	add 4, 4, 8
	bdnz 1b
	extsw 3, 7
	blr
	.size vast_step, . - vast_step
