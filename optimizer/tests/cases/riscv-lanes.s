# rv64gcv -O2 --ordinary-memory
	.option arch, +zba, +zbb
	.text

# `addw` wraps at 32 bits before its result is extended.
# expect word_wraps: vectorized
	.global word_wraps
	.type word_wraps, @function
word_wraps:
	blez a3, 9f
1:
	lw a4, 0(a1)
	lw a5, 0(a2)
	addw a4, a4, a5
	sd a4, 0(a0)
	addi a0, a0, 8
	addi a1, a1, 4
	addi a2, a2, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size word_wraps, . - word_wraps

# `sllw` takes five bits of its amount, where a byte lane would take three.
# expect shift_by_lane: vectorized
	.global shift_by_lane
	.type shift_by_lane, @function
shift_by_lane:
	blez a3, 9f
1:
	lbu a4, 0(a1)
	lbu a5, 0(a2)
	sllw a4, a4, a5
	sb a4, 0(a0)
	addi a0, a0, 1
	addi a1, a1, 1
	addi a2, a2, 1
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size shift_by_lane, . - shift_by_lane

# The upper half of a product needs no wider lanes.
# expect high_product: vectorized
	.global high_product
	.type high_product, @function
high_product:
	blez a3, 9f
1:
	lh a4, 0(a1)
	lh a5, 0(a2)
	mul a4, a4, a5
	srai a4, a4, 16
	sh a4, 0(a0)
	addi a0, a0, 2
	addi a1, a1, 2
	addi a2, a2, 2
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size high_product, . - high_product

# A division by an invariant is a product with its reciprocal, which is made before the loop.
# expect divides: vectorized
	.global divides
	.type divides, @function
divides:
	blez a3, 9f
1:
	lw a4, 0(a1)
	divw a4, a4, a2
	sw a4, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size divides, . - divides

# A load that the scalar loop skips is masked.
# expect conditional_load: vectorized
	.global conditional_load
	.type conditional_load, @function
conditional_load:
	blez a3, 9f
1:
	lw a4, 0(a1)
	beqz a4, 2f
	lw a4, 0(a2)
2:
	sw a4, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size conditional_load, . - conditional_load

# So is a store: the old value is not written back.
# expect conditional_store: vectorized
	.global conditional_store
	.type conditional_store, @function
conditional_store:
	blez a3, 9f
1:
	lw a4, 0(a1)
	blez a4, 2f
	sw a4, 0(a0)
2:
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size conditional_store, . - conditional_store

# A stride does not touch the gaps.
# expect gaps: vectorized
	.global gaps
	.type gaps, @function
gaps:
	blez a3, 9f
1:
	lw a4, 0(a1)
	sw a4, 0(a0)
	addi a0, a0, 12
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size gaps, . - gaps

# A falling pointer is a negative stride.
# expect backward: vectorized
	.global backward
	.type backward, @function
backward:
	blez a3, 9f
1:
	lh a4, 0(a1)
	sh a4, 0(a0)
	addi a0, a0, 2
	addi a1, a1, -2
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size backward, . - backward

# Both fields of a record come in one segment load.
# expect pairs: vectorized
	.global pairs
	.type pairs, @function
pairs:
	blez a3, 9f
1:
	lh a4, 0(a1)
	lh a5, 2(a1)
	add a4, a4, a5
	sh a4, 0(a0)
	addi a0, a0, 2
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size pairs, . - pairs

# The stores are checked against all that an index can reach.
# expect table: vectorized
	.global table
	.type table, @function
table:
	blez a3, 9f
1:
	lbu a4, 0(a1)
	add a4, a4, a2
	lbu a4, 0(a4)
	sb a4, 0(a0)
	addi a0, a0, 1
	addi a1, a1, 1
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size table, . - table

# An index of 32 bits reaches too far.
# expect huge_table: no known bounds
	.global huge_table
	.type huge_table, @function
huge_table:
	blez a3, 9f
1:
	lwu a4, 0(a1)
	add a4, a4, a2
	lbu a4, 0(a4)
	sb a4, 0(a0)
	addi a0, a0, 1
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size huge_table, . - huge_table

# A value that is loaded on each trip is checked against the stores too.
# expect reloaded_factor: vectorized
	.global reloaded_factor
	.type reloaded_factor, @function
reloaded_factor:
	blez a3, 9f
1:
	lw a4, 0(a1)
	lw a5, 0(a2)
	mulw a4, a4, a5
	sw a4, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size reloaded_factor, . - reloaded_factor

# A load may not move above the store that it reads.
# expect reads_own_store: stored
	.global reads_own_store
	.type reads_own_store, @function
reads_own_store:
	blez a3, 9f
1:
	lw a4, 0(a1)
	sw a4, 0(a0)
	lw a5, -8(a0)
	sw a5, 0(a2)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a2, a2, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size reads_own_store, . - reads_own_store

# A sum keeps the lanes past `vl` on its last trip.
# expect total: vectorized
	.global total
	.type total, @function
total:
	blez a3, 9f
1:
	lbu a4, 0(a1)
	addw a0, a0, a4
	addi a1, a1, 1
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size total, . - total

# The last element that was loaded is a result.
# expect last_value: vectorized
	.global last_value
	.type last_value, @function
last_value:
	blez a3, 9f
1:
	lw a4, 0(a1)
	sw a4, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	mv a0, a4
	ret
	.size last_value, . - last_value

# No element after the exit may be stored.
# expect finds: vectorized
	.global finds
	.type finds, @function
finds:
	blez a3, 9f
1:
	lbu a4, 0(a1)
	beqz a4, 9f
	sb a4, 0(a0)
	addi a0, a0, 1
	addi a1, a1, 1
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size finds, . - finds

# A float that is widened and narrowed again rounds twice.
# expect mixed_precision: no vector form
	.global mixed_precision
	.type mixed_precision, @function
mixed_precision:
	blez a3, 9f
1:
	flw fa5, 0(a1)
	fcvt.d.s fa5, fa5
	fmul.d fa5, fa5, fa0
	fcvt.s.d fa5, fa5
	fsw fa5, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size mixed_precision, . - mixed_precision

# No lane holds two words.
# expect sum_of_128_bits: each trip needs the last one's a0
	.global sum_of_128_bits
	.type sum_of_128_bits, %function
sum_of_128_bits:
	li a0, 0
	li a2, 0
1:
	ld a4, 0(a1)
	add a0, a0, a4
	sltu a5, a0, a4
	add a2, a2, a5
	addi a1, a1, 8
	addi a3, a3, -1
	bnez a3, 1b
	mv a1, a2
	ret
	.size sum_of_128_bits, . - sum_of_128_bits

# A record of three bytes is no element.
# expect three_fields: vectorized
	.global three_fields
	.type three_fields, %function
three_fields:
1:
	lbu a4, 0(a1)
	lbu a5, 1(a1)
	lbu a6, 2(a1)
	add a4, a4, a5
	add a4, a4, a6
	sw a4, 0(a0)
	addi a1, a1, 3
	addi a0, a0, 4
	addi a3, a3, -1
	bnez a3, 1b
	li a0, 0
	li a1, 0
	ret
	.size three_fields, . - three_fields

# The running maximum is kept with its sign, but compared without it.
# expect other_extension: needs the last one's a0
	.global other_extension
	.type other_extension, %function
other_extension:
	mv a0, a4
	blez a3, 2f
1:
	lh a5, 0(a1)
	zext.w t0, a0
	max a0, a5, t0
	sext.w a0, a0
	addi a1, a1, 2
	addi a3, a3, -1
	bnez a3, 1b
2:
	li a1, 0
	ret
	.size other_extension, . - other_extension

# An absolute value that is made by branches on 64 bits needs only lanes of 32.
# expect long_magnitudes: vectorized
	.global long_magnitudes
	.type long_magnitudes, @function
long_magnitudes:
	blez a3, 9f
1:
	lw a4, 0(a1)
	lw a5, 0(a2)
	subw a6, a4, a5
	bgez a6, 2f
	subw a6, a5, a4
	zext.w a6, a6
2:
	add a0, a0, a6
	addi a1, a1, 4
	addi a2, a2, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size long_magnitudes, . - long_magnitudes

# A rotation is two shifts.
# expect rotates: vectorized
	.global rotates
	.type rotates, @function
rotates:
	blez a3, 9f
1:
	lw a4, 0(a1)
	rolw a4, a4, a2
	sw a4, 0(a0)
	addi a0, a0, 4
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size rotates, . - rotates
