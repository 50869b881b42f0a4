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

# The count is in no register but the counter.
# expect counted: vectorized
	.type	counted, @function
counted:
	# lathe-fact: function
	lwa 11, 96(1)	# lathe-fact: ordinary align=8
	cmpwi 0, 11, 0
	blelr 0	# lathe-fact: reads 3
	mtctr 11
	li 11, 0
	std 31, -8(1)	# lathe-fact: ordinary align=8
	li 9, 0
.L30:	lwzx 31, 3, 11	# lathe-fact: ordinary align=4
	addi 11, 11, 4
	xor 9, 9, 31
	bdnz .L30	# lathe-fact: taken=90
	extsw 3, 9
	ld 31, -8(1)	# lathe-fact: ordinary align=8
	blr	# lathe-fact: reads 3
	.size	counted, .-counted
