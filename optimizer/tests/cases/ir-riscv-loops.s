# rv64gcv -O2 --print-after recompile --print-after hoist
	.ident	"a compiler"

# The product is the same on every trip.
# expect invariant: recompiled
	.type	invariant, @function
invariant:
	# lathe-fact: function
.L1:	mul	a4, a2, a3
	sd	a4, 0(a0)	# lathe-fact: volatile
	addi	a1, a1, -1
	bnez	a1, .L1	# lathe-fact: taken=90
	ret	# lathe-fact: reads
	.size	invariant, .-invariant

# The counter lives in a spill slot, though registers are free.
# expect spilled: recompiled
	.type	spilled, @function
spilled:
	# lathe-fact: function
	addi	sp, sp, -16
	sd	a1, 8(sp)	# lathe-fact: spill align=8
.L2:	ld	a1, 8(sp)	# lathe-fact: spill align=8
	sd	a1, 0(a0)	# lathe-fact: volatile
	addi	a1, a1, -1
	sd	a1, 8(sp)	# lathe-fact: spill align=8
	bnez	a1, .L2	# lathe-fact: taken=90
	addi	sp, sp, 16
	ret	# lathe-fact: reads
	.size	spilled, .-spilled

# The same word is a variable, which a pointer may reach.
# expect variable: left alone
	.type	variable, @function
variable:
	# lathe-fact: function
	addi	sp, sp, -16
	sd	a1, 8(sp)	# lathe-fact: ordinary align=8
.L3:	ld	a1, 8(sp)	# lathe-fact: ordinary align=8
	sd	a1, 0(a0)	# lathe-fact: volatile
	addi	a1, a1, -1
	sd	a1, 8(sp)	# lathe-fact: ordinary align=8
	bnez	a1, .L3	# lathe-fact: taken=90
	addi	sp, sp, 16
	ret	# lathe-fact: reads
	.size	variable, .-variable

# Nothing is said of the call, so it may return twice, and the slot stays in memory.
# expect returns_twice: left alone
	.type	returns_twice, @function
returns_twice:
	# lathe-fact: function
	addi	sp, sp, -32
	sd	ra, 24(sp)
	sd	a1, 8(sp)	# lathe-fact: spill align=8
	call	setjmp
.L4:	ld	a1, 8(sp)	# lathe-fact: spill align=8
	addi	a1, a1, -1
	sd	a1, 8(sp)	# lathe-fact: spill align=8
	bnez	a1, .L4	# lathe-fact: taken=90
	ld	ra, 24(sp)
	addi	sp, sp, 32
	ret	# lathe-fact: reads
	.size	returns_twice, .-returns_twice

# A division of floats may raise an exception, so it stays behind its test.
	.type	may_raise, @function
may_raise:
	# lathe-fact: function
.L5:	lw	a2, 0(a0)	# lathe-fact: volatile
	beqz	a2, .L6
	fdiv.s	fa2, fa0, fa1
	fsw	fa2, 4(a0)	# lathe-fact: volatile
.L6:	addi	a1, a1, -1
	bnez	a1, .L5	# lathe-fact: taken=90
	ret	# lathe-fact: reads
	.size	may_raise, .-may_raise

# Only the low half of the load is stored, and the test wants its sign.
	.type	signs, @function
signs:
	# lathe-fact: function
	lhu	a2, 0(a1)	# lathe-fact: ordinary align=2
	sh	a2, 0(a0)	# lathe-fact: ordinary align=2
	slliw	a2, a2, 16
	sraiw	a2, a2, 16
	slt	a0, a2, a3
	ret	# lathe-fact: reads a0
	.size	signs, .-signs
