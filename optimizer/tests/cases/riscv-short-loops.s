# rv64gcv -O2
	.ident	"a compiler"

# Every register group holds four words, so there is no loop.
# expect four: vectorized
	.type	four, @function
four:
	# lathe-fact: function
	addi a2, a0, 16
.L1:	lw a3, 0(a1)	# lathe-fact: ordinary align=4 restrict=1
	addi a1, a1, 4
	slliw a4, a3, 3
	xor a3, a3, a4
	addiw a3, a3, 5
	sw a3, 0(a0)	# lathe-fact: ordinary align=4 restrict=2
	addi a0, a0, 4
	bne a0, a2, .L1	# lathe-fact: taken=75
	ret	# lathe-fact: reads
	.size	four, .-four

# The two sums share their first addition.
# expect butterfly: vectorized
	.type	butterfly, @function
butterfly:
	# lathe-fact: function
	addi t0, a0, 256
.L2:	lw a3, 0(a1)	# lathe-fact: ordinary align=4 restrict=1
	lw a4, 256(a1)	# lathe-fact: ordinary align=4 restrict=1
	lw a5, 512(a1)	# lathe-fact: ordinary align=4 restrict=1
	addw a6, a3, a4
	addw a7, a6, a5
	subw a6, a6, a5
	sw a7, 0(a0)	# lathe-fact: ordinary align=4 restrict=2
	sw a6, 0(a2)	# lathe-fact: ordinary align=4 restrict=3
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, 4
	bne a0, t0, .L2	# lathe-fact: taken=90
	ret	# lathe-fact: reads
	.size	butterfly, .-butterfly

# The inner loop stores, so the outer one is vectorized only once that is written out.
# expect spread: vectorized
	.type	spread, @function
spread:
	# lathe-fact: function
	addi a2, a1, 128
	li a6, 8
.L3:	lbu a3, 0(a1)	# lathe-fact: ordinary restrict=1
	li a4, 0
.L4:	srlw a5, a3, a4
	andi a5, a5, 15
	sb a5, 0(a0)	# lathe-fact: ordinary restrict=2
	addi a0, a0, 1
	addiw a4, a4, 4
	bne a4, a6, .L4	# lathe-fact: taken=50
	addi a1, a1, 1
	bne a1, a2, .L3	# lathe-fact: taken=90
	ret	# lathe-fact: reads
	.size	spread, .-spread

# One unsigned test and the sign make a clamp.
# expect clip: vectorized
	.type	clip, @function
clip:
	# lathe-fact: function
	addi a2, a1, 512
	li a6, 255
.L5:	lh a3, 0(a1)	# lathe-fact: ordinary align=2 restrict=1
	bleu a3, a6, .L6	# lathe-fact: taken=50
	not a3, a3
	srai a3, a3, 63
.L6:	sb a3, 0(a0)	# lathe-fact: ordinary restrict=2
	addi a0, a0, 1
	addi a1, a1, 2
	bne a1, a2, .L5	# lathe-fact: taken=90
	ret	# lathe-fact: reads
	.size	clip, .-clip
