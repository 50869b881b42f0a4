# rv64gcv -O2 --ordinary-memory
	.text

# Two sums in one vector, whose lanes are put together from scalars.
# expect two_sums: vectorized
	.global two_sums
	.type two_sums, @function
two_sums:
# lathe: returns a0
	vsetivli zero, 2, e64, m1, ta, ma
	vmv.v.i v3, 0
1:
	vsetvli zero, zero, e16, mf4, ta, ma
	vlse16.v v4, (a1), zero
	lh t0, 0(a2)
	lhu t1, 0(a3)
	vmv.v.x v2, t0
	vslide1down.vx v7, v4, t0
	vslide1down.vx v2, v2, t1
	vwmul.vv v4, v2, v7
	vmv1r.v v2, v3
	vsetvli zero, zero, e32, mf2, ta, ma
	vwadd.wv v3, v2, v4
	addi a1, a1, 2
	addi a2, a2, 2
	addi a3, a3, 2
	bne a2, a4, 1b
	vnsra.wi v3, v3, 15
	vse32.v v3, (a0)
	ret
	.size two_sums, . - two_sums

# The lanes are neighbours, so the loop is rolled up. No general register is free, so some wait in vector registers.
# expect pairs: vectorized
	.global pairs
	.type pairs, @function
pairs:
# lathe: returns a0
	vsetivli zero, 2, e16, mf4, ta, ma
1:
	vle16.v v1, (a1)
	vsra.vi v1, v1, 3
	vse16.v v1, (a0)
	addi a0, a0, 4
	addi a1, a1, 4
	bne a1, a2, 1b
	xor a0, a3, a4
	xor a0, a0, a5
	xor a0, a0, a6
	xor a0, a0, a7
	xor a0, a0, t0
	xor a0, a0, t1
	xor a0, a0, t2
	xor a0, a0, t3
	xor a0, a0, t4
	xor a0, a0, t5
	xor a0, a0, t6
	ret
	.size pairs, . - pairs

# A scalar loop lies between a setting and its use.
# expect carries_length: vectorized
	.global carries_length
	.type carries_length, @function
carries_length:
# lathe: returns a0
	vsetivli zero, 2, e32, mf2, ta, ma
	vle32.v v1, (a1)
1:
	lw t0, 0(a1)
	addw t0, t0, a4
	sw t0, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	bne a1, a2, 1b
	vse32.v v1, (a3)
	ret
	.size carries_length, . - carries_length

# Nine elements may not fit, so the length is not known.
# expect carries_unknown_length: a status register holds a value across it
	.global carries_unknown_length
	.type carries_unknown_length, @function
carries_unknown_length:
# lathe: returns a0
	vsetivli zero, 9, e32, m1, ta, ma
	vle32.v v1, (a1)
1:
	lw t0, 0(a1)
	addw t0, t0, a4
	sw t0, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	bne a1, a2, 1b
	vse32.v v1, (a3)
	ret
	.size carries_unknown_length, . - carries_unknown_length

# A vector loop with a mask of its own gives `v0` back.
# expect carries_mask: vectorized
	.global carries_mask
	.type carries_mask, @function
carries_mask:
# lathe: returns a0
	vsetivli zero, 4, e32, m1, ta, ma
	vlm.v v0, (a3)
1:
	lw t0, 0(a1)
	beq t0, a4, 2f
	sw t0, 0(a0)
2:
	addi a0, a0, 4
	addi a1, a1, 4
	bne a1, a2, 1b
	vsetivli zero, 4, e32, m1, ta, ma
	vcpop.m a0, v0
	ret
	.size carries_mask, . - carries_mask

# expect masked: whose work has no scalar form
	.global masked
	.type masked, @function
masked:
# lathe: returns a0
	vsetivli zero, 2, e32, mf2, ta, ma
	vlm.v v0, (a3)
1:
	vle32.v v1, (a1)
	vse32.v v1, (a0), v0.t
	addi a0, a0, 8
	addi a1, a1, 8
	bne a1, a2, 1b
	ret
	.size masked, . - masked

# The copy brings along lanes that the loop does not compute.
# expect reads_tail: more is read of them than their lanes
	.global reads_tail
	.type reads_tail, @function
reads_tail:
# lathe: returns a0
	vsetivli zero, 4, e32, m1, tu, ma
	vle32.v v1, (a3)
	vsetivli zero, 2, e32, m1, tu, ma
1:
	vle32.v v1, (a1)
	vmv1r.v v2, v1
	vse32.v v2, (a0)
	addi a0, a0, 8
	addi a1, a1, 8
	bne a1, a2, 1b
	vsetivli zero, 4, e32, m1, ta, ma
	vse32.v v2, (a3)
	ret
	.size reads_tail, . - reads_tail

# expect branches: it has short vectors of its own, and branches
	.global branches
	.type branches, @function
branches:
# lathe: returns a0
	vsetivli zero, 2, e32, mf2, ta, ma
1:
	lw t0, 0(a1)
	beqz t0, 2f
	vle32.v v1, (a1)
	vse32.v v1, (a0)
2:
	addi a0, a0, 8
	addi a1, a1, 8
	bne a1, a2, 1b
	ret
	.size branches, . - branches

# The vectorizer cannot take the scalar form, so the loop keeps its vectors.
# expect recurrence: each trip needs the last one's results
	.global recurrence
	.type recurrence, @function
recurrence:
# lathe: returns a0
	vsetivli zero, 2, e32, mf2, ta, ma
	vmv.v.i v2, 0
1:
	vle32.v v1, (a1)
	vadd.vv v2, v2, v1
	vse32.v v2, (a0)
	addi a0, a0, 8
	addi a1, a1, 8
	bne a1, a2, 1b
	ret
	.size recurrence, . - recurrence

# Four sums gain too little in eight trips.
# expect few_trips: would not repay taking its own apart
	.global few_trips
	.type few_trips, @function
few_trips:
# lathe: returns a0
	vsetivli zero, 4, e32, m1, ta, ma
	vle32.v v2, (a0)
	addi a2, a1, 128
1:
	vle32.v v1, (a1)
	vadd.vv v2, v2, v1
	addi a1, a1, 16
	bne a1, a2, 1b
	vse32.v v2, (a0)
	ret
	.size few_trips, . - few_trips

# Sixteen lanes, twice.
# expect many_lanes: there are not enough free registers
	.global many_lanes
	.type many_lanes, @function
many_lanes:
# lathe: returns a0
	vsetivli zero, 16, e8, m1, ta, ma
1:
	vle8.v v1, (a1)
	vle8.v v2, (a0)
	vadd.vv v1, v1, v2
	vse8.v v1, (a0)
	addi a0, a0, 16
	addi a1, a1, 16
	bne a1, a2, 1b
	ret
	.size many_lanes, . - many_lanes
