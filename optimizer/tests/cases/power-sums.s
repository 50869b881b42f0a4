# power9 -O2
	.ident	"a compiler"
	.abiversion 2

# No path reads the upper word of the sum, so its lanes are words.
# expect word: vectorized
	.type	word, @function
word:
	# lathe-fact: function
	li 9, 0
	mtctr 5
.L1:	lha 7, 0(3)	# lathe-fact: ordinary align=2
	lha 8, 0(4)	# lathe-fact: ordinary align=2
	addi 3, 3, 2
	addi 4, 4, 2
	maddld 9, 7, 8, 9
	bdnz .L1	# lathe-fact: taken=90
	cmpwi 0, 9, 0
	blt 0, .L10	# lathe-fact: taken=50
	addi 9, 9, 1
.L10:	extsw 3, 9
	blr	# lathe-fact: reads 3
	.size	word, .-word

# This one returns it.
# expect doubleword: vectorized
	.type	doubleword, @function
doubleword:
	# lathe-fact: function
	li 9, 0
	mtctr 5
.L2:	lha 7, 0(3)	# lathe-fact: ordinary align=2
	lha 8, 0(4)	# lathe-fact: ordinary align=2
	addi 3, 3, 2
	addi 4, 4, 2
	maddld 9, 7, 8, 9
	bdnz .L2	# lathe-fact: taken=90
	cmpwi 0, 9, 0
	blt 0, .L20	# lathe-fact: taken=50
	addi 9, 9, 1
.L20:	mr 3, 9
	blr	# lathe-fact: reads 3
	.size	doubleword, .-doubleword
