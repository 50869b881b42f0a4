# ppc32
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
