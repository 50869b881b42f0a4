# power9 -O2
	.ident	"a compiler"
	.abiversion 2

# Bytes have no product of their own width, but a wide one.
# expect bytes: vectorized
	.type	bytes, @function
bytes:
	# lathe-fact: function
	mtctr 6
	# lathe: vectorize width=16 interleave=1
.Lbytes:
	lbz 7, 0(4)	# lathe-fact: ordinary align=1
	lbz 8, 0(5)	# lathe-fact: ordinary align=1
	mulld 7, 7, 8
	srdi 7, 7, 6
	stb 7, 0(3)	# lathe-fact: ordinary align=1
	addi 3, 3, 1
	addi 4, 4, 1
	addi 5, 5, 1
	bdnz .Lbytes	# lathe-fact: taken=90
	blr	# lathe-fact: reads 3
	.size	bytes, .-bytes

# The clamp is a saturating pack.
# expect halfwords: vectorized
	.type	halfwords, @function
halfwords:
	# lathe-fact: function
	mtctr 6
	# lathe: vectorize width=8 interleave=1
.Lhalfwords:
	lha 7, 0(4)	# lathe-fact: ordinary align=2
	lha 8, 0(5)	# lathe-fact: ordinary align=2
	mulld 7, 7, 8
	sradi 7, 7, 15
	li 9, 32767
	cmpd 0, 7, 9
	isel 7, 7, 9, 0
	sth 7, 0(3)	# lathe-fact: ordinary align=2
	addi 3, 3, 2
	addi 4, 4, 2
	addi 5, 5, 2
	bdnz .Lhalfwords	# lathe-fact: taken=90
	blr	# lathe-fact: reads 3
	.size	halfwords, .-halfwords

# Words have products of 64 bits.
# expect words: vectorized
	.type	words, @function
words:
	# lathe-fact: function
	mtctr 6
	# lathe: vectorize width=4 interleave=1
.Lwords:
	lwa 7, 0(4)	# lathe-fact: ordinary align=4
	lwa 8, 0(5)	# lathe-fact: ordinary align=4
	mulld 7, 7, 8
	addi 7, 7, 2048
	sradi 7, 7, 12
	stw 7, 0(3)	# lathe-fact: ordinary align=4
	addi 3, 3, 4
	addi 4, 4, 4
	addi 5, 5, 4
	bdnz .Lwords	# lathe-fact: taken=90
	blr	# lathe-fact: reads 3
	.size	words, .-words
