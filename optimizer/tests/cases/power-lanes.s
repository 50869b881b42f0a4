# power9 -O2 --ordinary-memory
	.text

# The tail is loaded and stored by length, so nothing past the end is touched.
# expect bytes: vectorized
	.global bytes
	.type bytes, @function
bytes:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lbzu 9,1(4)
	lbzu 10,1(5)
	add 9,9,10
	stbu 9,1(3)
	bdnz 1b
	blr
	.size bytes, . - bytes

# Halves are unpacked in the order of a little-endian machine.
# expect widens: vectorized
	.global widens
	.type widens, @function
widens:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lhau 9,2(4)
	stwu 9,4(3)
	bdnz 1b
	blr
	.size widens, . - widens

# A falling stream is reversed in its register.
# expect backward: vectorized
	.global backward
	.type backward, @function
backward:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lwzu 9,-4(4)
	stwu 9,4(3)
	bdnz 1b
	blr
	.size backward, . - backward

# So is one that is stored.
# expect backward_store: vectorized
	.global backward_store
	.type backward_store, @function
backward_store:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lwzu 9,4(4)
	stwu 9,-4(3)
	bdnz 1b
	blr
	.size backward_store, . - backward_store

# But not while it is narrowed too.
# expect backward_narrow: would not pay
	.global backward_narrow
	.type backward_narrow, @function
backward_narrow:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lwzu 9,4(4)
	srwi 9,9,20
	sthu 9,-2(3)
	bdnz 1b
	blr
	.size backward_narrow, . - backward_narrow

# A strided load is made a lane at a time, which does not pay here.
# expect gaps: would not pay
	.global gaps
	.type gaps, @function
gaps:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lwzu 9,12(4)
	stwu 9,4(3)
	bdnz 1b
	blr
	.size gaps, . - gaps

# Nor does a strided store.
# expect gaps_stored: would not pay
	.global gaps_stored
	.type gaps_stored, @function
gaps_stored:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lwzu 9,4(4)
	stwu 9,12(3)
	bdnz 1b
	blr
	.size gaps_stored, . - gaps_stored

# Nor does a gather.
# expect table: left alone
	.global table
	.type table, @function
table:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lbzu 9,1(4)
	lbzx 9,5,9
	stbu 9,1(3)
	bdnz 1b
	blr
	.size table, . - table

# Nor a masked load.
# expect conditional_load: no vector form
	.global conditional_load
	.type conditional_load, @function
conditional_load:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lwzu 9,4(4)
	cmpwi 9,0
	ble 2f
	lwz 9,0(5)
2:
	addi 5,5,4
	stwu 9,4(3)
	bdnz 1b
	blr
	.size conditional_load, . - conditional_load

# `slw` clears the word from 32 on, where `vslw` wraps its amount, so the lanes are twice as wide.
# expect shift_by_lane: vectorized
	.global shift_by_lane
	.type shift_by_lane, @function
shift_by_lane:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	# lathe: vectorize
	lwzu 9,4(4)
	lwzu 10,4(5)
	slw 9,9,10
	stwu 9,4(3)
	bdnz 1b
	blr
	.size shift_by_lane, . - shift_by_lane

# Words are summed in their lanes, and the lanes after the loop.
# expect total: vectorized
	.global total
	.type total, @function
total:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lwzu 9,4(4)
	add 3,3,9
	clrldi 3,3,32
	bdnz 1b
	blr
	.size total, . - total

# Element-wise VSX arithmetic is exact.
# expect floats: vectorized
	.global floats
	.type floats, @function
floats:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lfsu 0,4(4)
	fmuls 0,0,1
	stfsu 0,4(3)
	bdnz 1b
	blr
	.size floats, . - floats

# A float sum would be reordered.
# expect float_total: needs --fast-math
	.global float_total
	.type float_total, @function
float_total:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lfsu 0,4(4)
	fadds 1,1,0
	bdnz 1b
	blr
	.size float_total, . - float_total

# `xvnmaddasp` gives a zero of the other sign.
# expect negated_sum: needs --fast-math
	.global negated_sum
	.type negated_sum, @function
negated_sum:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lfsu 0,4(4)
	fnmadds 0,0,1,2
	stfsu 0,4(3)
	bdnz 1b
	blr
	.size negated_sum, . - negated_sum

# Singles that are multiplied as doubles round twice.
# expect double_arithmetic: no vector form
	.global double_arithmetic
	.type double_arithmetic, @function
double_arithmetic:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lfsu 0,4(4)
	fmul 0,0,1
	frsp 0,0
	stfsu 0,4(3)
	bdnz 1b
	blr
	.size double_arithmetic, . - double_arithmetic

# The carry bit passes from one trip to the next.
# expect carries: no vector form of `adde
	.global carries
	.type carries, @function
carries:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	ldu 9,8(4)
	ldu 10,8(5)
	adde 9,9,10
	stdu 9,8(3)
	bdnz 1b
	blr
	.size carries, . - carries

# Stores to one place on both sides of a branch need no mask.
# expect stores_on_both_sides: vectorized
	.global stores_on_both_sides
	.type stores_on_both_sides, @function
stores_on_both_sides:
	cmpdi 6,0
	blelr
	mtctr 6
1:
	lwz 7,0(4)
	cmpwi 7,9
	blt 2f
	mullw 7,7,7
	stw 7,0(3)
	b 3f
2:
	addi 7,7,5
	stw 7,0(3)
3:
	addi 3,3,4
	addi 4,4,4
	bdnz 1b
	blr
	.size stores_on_both_sides, . - stores_on_both_sides

# Pairs that are read from the end come by two reversed loads. The count is one that the compiler has selected.
# expect falling_pairs: vectorized
	.global falling_pairs
	.type falling_pairs, @function
falling_pairs:
	# lathe: returns r3
	li 7,1
	cmpldi 0,5,1
	addi 5,5,-1
	isel 5,5,7,1
	stw 7,0(3)
	mtctr 5
1:
	lwz 6,0(4)
	lwz 7,4(4)
	addi 4,4,-8
	subf 6,6,7
	stwu 6,4(3)
	bdnz 1b
	blr
	.size falling_pairs, . - falling_pairs
