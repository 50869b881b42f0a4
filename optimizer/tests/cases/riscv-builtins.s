# rv64gcv -O2
	.ident	"a compiler"

# The upper word is zero, so the value converts exactly.
	.type	narrow, @function
narrow:
	# lathe-fact: function
	addi sp, sp, -16
	sd ra, 8(sp)
	slli a0, a0, 32
	srli a0, a0, 32
	call __clzdi2	# lathe-fact: builtin a0:8
	ld ra, 8(sp)
	addi sp, sp, 16
	ret	# lathe-fact: reads a0
	.size	narrow, .-narrow

# The word that has the highest bit is chosen first.
	.type	wide, @function
wide:
	# lathe-fact: function
	addi sp, sp, -16
	sd ra, 8(sp)
	call __clzdi2	# lathe-fact: builtin a0:8
	ld ra, 8(sp)
	addi sp, sp, 16
	ret	# lathe-fact: reads a0
	.size	wide, .-wide

# Only the lowest bit is kept.
	.type	trailing, @function
trailing:
	# lathe-fact: function
	addi sp, sp, -16
	sd ra, 8(sp)
	call __ctzdi2	# lathe-fact: builtin a0:8
	ld ra, 8(sp)
	addi sp, sp, 16
	ret	# lathe-fact: reads a0
	.size	trailing, .-trailing

# The call stays for a destination that lies ahead of the source.
	.type	move, @function
move:
	# lathe-fact: function
	addi sp, sp, -16
	sd ra, 8(sp)
	call memmove	# lathe-fact: builtin a0:8 a1:8 a2:8
	ld ra, 8(sp)
	addi sp, sp, 16
	ret	# lathe-fact: reads a0
	.size	move, .-move

# The whole group is filled once.
	.type	fill, @function
fill:
	# lathe-fact: function
	addi sp, sp, -16
	sd ra, 8(sp)
	call memset	# lathe-fact: builtin a0:8 a1 a2:8
	ld ra, 8(sp)
	addi sp, sp, 16
	ret	# lathe-fact: reads a0
	.size	fill, .-fill
