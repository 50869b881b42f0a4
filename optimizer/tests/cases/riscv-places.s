# rv64gcv -O2

# The count is checked, so that the 32-bit place cannot wrap. Tails are left undisturbed.
# expect least_at: vectorized
	.type	least_at, %function
least_at:
	# lathe-fact: function
	li	a5, 0
	li	a6, 255
	li	a4, 0
	blez	a1, .Ldone
.Lleast:
	lbu	a3, 0(a0)	# lathe-fact: ordinary
	addi	a0, a0, 1
	bge	a3, a6, .Lkept
	mv	a4, a5
	mv	a6, a3
.Lkept:
	addiw	a5, a5, 1
	bne	a1, a5, .Lleast
.Ldone:
	mv	a0, a4
	ret	#	lathe-fact: reads x1 x10
	.size	least_at, .-least_at
