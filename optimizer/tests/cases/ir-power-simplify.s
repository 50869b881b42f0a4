# power9 -O2 --print-after recompile --print-after simplify
	.machine power9
	.abiversion 2
	.ident	"a compiler"

# A product joins its sum, and the extension of a word joins its shift.
	.type	fused, @function
fused:
	# lathe-fact: function
	mulld 4,4,5
	extsw 6,6
	sldi 6,6,3
	add 4,4,6
	mr 7,4
	add 3,3,7
	ld 3,0(3)	# lathe-fact: ordinary align=8
	blr	# lathe-fact: reads r3
	.size	fused, .-fused

# A base of r0 would read as zero, so the pointer does not go there.
	.type	base, @function
base:
	# lathe-fact: function
	mr 0,3
	mr 9,0
	addi 9,9,8
	lwz 3,4(9)	# lathe-fact: ordinary align=4
	blr	# lathe-fact: reads r3
	.size	base, .-base

# An immediate cannot hold this addend, though an assembler would take it for -1.
	.type	wide_addend, @function
wide_addend:
	# lathe-fact: function
	li	9,-1
	rldicl	9,9,0,32
	add	3,3,9
	blr	# lathe-fact: reads r3
	.size	wide_addend, .-wide_addend

# A branch that chooses the less of two becomes `isel`.
	.type	least, @function
least:
	# lathe-fact: function
	cmpd	0,3,4
	blt	0,.Lless
	addi	5,4,0
	b	.Lchosen
.Lless:
	addi	5,3,0
.Lchosen:
	add	3,5,5
	blr	# lathe-fact: reads r3
	.size	least, .-least
