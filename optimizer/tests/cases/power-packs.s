# power9 -O2 --ordinary-memory --print-after pack
	.abiversion 2

# Words are added in place.
# expect add: 1 x 4 stores: packed
	.global add
	.type add, %function
add:
	# lathe-fact: function
	.irp i, 0, 4, 8, 12
	lwz 4, \i(3)
	lwz 5, \i + 16(3)
	add 4, 4, 5
	stw 4, \i(3)
	.endr
	blr	# lathe-fact: reads
	.size add, . - add

# These give the same bits and the same exceptions.
# expect floats: 1 x 4 stores: packed
	.global floats
	.type floats, %function
floats:
	# lathe-fact: function
	.irp i, 0, 4, 8, 12
	lfs 0, \i(3)
	lfs 1, \i + 16(3)
	fmuls 0, 0, 1
	stfs 0, \i(3)
	.endr
	blr	# lathe-fact: reads
	.size floats, . - floats

# One access loads them backward.
# expect reverse: 1 x 8 stores: packed
	.global reverse
	.type reverse, %function
reverse:
	# lathe-fact: function
	.irp i, 0, 2, 4, 6, 8, 10, 12, 14
	lhz 4, 30 - \i(3)
	sth 4, \i(3)
	.endr
	blr	# lathe-fact: reads
	.size reverse, . - reverse

# VSX has no quick way to a constant for each lane.
# expect weigh: differ from lane to lane
	.global weigh
	.type weigh, %function
weigh:
	# lathe-fact: function
	.irp i, 0, 4, 8, 12
	lwz 4, \i(3)
	mulli 4, 4, \i * \i + 3
	stw 4, \i(3)
	.endr
	blr	# lathe-fact: reads
	.size weigh, . - weigh
