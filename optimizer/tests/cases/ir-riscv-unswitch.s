# rv64gcv -O2 --print-after unswitch
	.ident	"a compiler"

# Each outcome gets a loop, and the sum leaves through a phi.
# expect mode: recompiled
	.type	mode, @function
mode:
	# lathe-fact: function
.La1:	ld a4, 0(a0)	# lathe-fact: volatile
	andi a6, a2, 4
	beqz a6, .La2	# lathe-fact: taken=10
	add a5, a5, a4
.La3:	addi a1, a1, -1
	bnez a1, .La1	# lathe-fact: taken=95
	mv a0, a5
	ret	# lathe-fact: reads a0
.La2:	sd a5, 8(a0)	# lathe-fact: volatile
	j .La3
	.size	mode, .-mode

# This condition changes from trip to trip.
	.type	data, @function
data:
	# lathe-fact: function
.Lb1:	ld a4, 0(a0)	# lathe-fact: volatile
	beqz a4, .Lb2	# lathe-fact: taken=10
	add a5, a5, a4
.Lb3:	addi a1, a1, -1
	bnez a1, .Lb1	# lathe-fact: taken=95
	mv a0, a5
	ret	# lathe-fact: reads a0
.Lb2:	sd a5, 8(a0)	# lathe-fact: volatile
	j .Lb3
	.size	data, .-data

# A division is not made early.
	.type	divides, @function
divides:
	# lathe-fact: function
.Lc1:	ld a4, 0(a0)	# lathe-fact: volatile
	divu a6, a2, a3
	beqz a6, .Lc2	# lathe-fact: taken=10
	add a5, a5, a4
.Lc3:	addi a1, a1, -1
	bnez a1, .Lc1	# lathe-fact: taken=95
	mv a0, a5
	ret	# lathe-fact: reads a0
.Lc2:	sd a5, 8(a0)	# lathe-fact: volatile
	j .Lc3
	.size	divides, .-divides
