# Debug information puts one variable in a spill slot, and another in a word that a pointer may reach.
	.ident	"a compiler"
	.type	count, @function
count:
	# lathe-fact: function
	addi	sp, sp, -32
	sd	a1, 24(sp)	# lathe-fact: spill align=8
	sd	a2, 0(sp)	# lathe-fact: ordinary align=8
.L1:	ld	a1, 24(sp)	# lathe-fact: spill align=8
	sd	a1, 0(a0)	# lathe-fact: volatile
	addi	a1, a1, -1
	sd	a1, 24(sp)	# lathe-fact: spill align=8
	bnez	a1, .L1
	addi	sp, sp, 32
	ret	# lathe-fact: reads
	.size	count, .-count

	.section .debug_abbrev
	.byte	1, 0x11, 1, 0, 0	# A unit
	.byte	2, 0x2e, 1, 0x11, 0x01, 0x40, 0x18, 0, 0	# A function, with its address and frame base
	.byte	3, 0x34, 0, 0x02, 0x18, 0, 0	# A variable, with its location
	.byte	0
	.section .debug_info
	.4byte	29
	.2byte	4
	.4byte	0
	.byte	8, 1, 2
	.8byte	count
	.byte	1, 0x9c
	.byte	3, 2, 0x91, 0x78
	.byte	3, 2, 0x91, 0x60
	.byte	0, 0
