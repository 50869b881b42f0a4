# ppc32 --ordinary-memory
	.text

# The jump that reads the program counter stays, although it goes to the next instruction.
# expect finds_itself: made a hardware loop
	.global finds_itself
	.type finds_itself, @function
finds_itself:
	mflr 0
	bcl 20,31,.Lhere
.Lhere:
	mflr 4
	mtlr 0
	li 9,64
.Lstore:
	stwu 4,4(3)
	addic. 9,9,-1
	bne .Lstore
	blr
	.size finds_itself, . - finds_itself

# Only a load by distance is read as a literal, in little-endian order.
# expect absolute_literal: made a hardware loop
	.global absolute_literal
	.type absolute_literal, %function
absolute_literal:
	lwz 9, .Lcount@l(0)
	li 10, 0
1:
	lwzu 8, 4(4)
	stwu 8, 4(3)
	addi 10, 10, 1
	cmpw 10, 9
	bne 1b
	blr
.Lcount:
	.long 8
	.size absolute_literal, . - absolute_literal
