# rv64gcv -O2 --ordinary-memory --print-after pack

# Bytes need no alignment.
# expect copy: 1 x 16 stores: packed
	.global copy
	.type copy, %function
copy:
	# lathe-fact: function
	.irp i, 0, 2, 4, 6, 8, 10, 12, 14
	lhu a1, \i + 32(a0)
	sh a1, \i(a0)
	.endr
	ret	# lathe-fact: reads
	.size copy, . - copy

# Nothing says that the halfwords are aligned, so that is checked.
# expect scale: 1 x 8 stores: packed
	.global scale
	.type scale, %function
scale:
	# lathe-fact: function
	.irp i, 0, 2, 4, 6, 8, 10, 12, 14
	lh a2, \i(a0)
	mulw a2, a2, a1
	sh a2, \i(a0)
	.endr
	ret	# lathe-fact: reads
	.size scale, . - scale

# A sum of products is written out.
# expect dot: 1 x 16 terms: packed
	.global dot
	.type dot, %function
dot:
	# lathe-fact: function
	li a2, 0
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	lb a3, \i(a0)
	lb a4, \i(a1)
	mulw a3, a3, a4
	addw a2, a2, a3
	.endr
	mv a0, a2
	ret	# lathe-fact: reads a0
	.size dot, . - dot

# The code after it needs the length that was set before it.
# expect configured: is in use
	.global configured
	.type configured, %function
configured:
	# lathe-fact: function
	vsetvli zero, a2, e8, m1, ta, ma
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	sb a1, \i(a0)
	.endr
	vle8.v v8, (a3)
	vse8.v v8, (a4)
	ret	# lathe-fact: reads
	.size configured, . - configured

# Each trip would load a vector that the last one stored in other pieces.
# expect stall: would wait
	.global stall
	.type stall, %function
stall:
	# lathe-fact: function
1:
	.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	lbu a2, \i + 1(a0)
	sb a2, \i(a0)
	.endr
	lbu a2, 0(a1)
	sb a2, 16(a0)
	addi a1, a1, 1
	bnez a2, 1b
	ret	# lathe-fact: reads
	.size stall, . - stall
