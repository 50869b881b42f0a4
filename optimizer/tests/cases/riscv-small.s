# rv64gcv -O2
	.ident	"a compiler"
	# lathe-fact: flags -Os

# A file that was compiled for size keeps its calls, and its loops stay one.
	.type	copy, @function
copy:
	# lathe-fact: function
	addi sp, sp, -16
	sd ra, 8(sp)
	call memcpy	# lathe-fact: builtin a0:8 a1:8 a2:8
	ld ra, 8(sp)
	addi sp, sp, 16
	ret	# lathe-fact: reads a0
	.size	copy, .-copy

# This would otherwise be unswitched.
	.type	mode, @function
mode:
	# lathe-fact: function
.La1:	ld a4, 0(a0)	# lathe-fact: volatile
	beqz a2, .La2	# lathe-fact: taken=10
	add a5, a5, a4
.La3:	addi a1, a1, -1
	bnez a1, .La1	# lathe-fact: taken=95
	mv a0, a5
	ret	# lathe-fact: reads a0
.La2:	sd a5, 8(a0)	# lathe-fact: volatile
	j .La3
	.size	mode, .-mode
