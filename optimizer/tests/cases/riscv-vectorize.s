# rv64gcv -O2 --ordinary-memory
	.text

# Bytes stay narrow until they are multiplied.
# expect widen: vectorized
	.global widen
	.type widen, @function
widen:
	blez a3, 9f
1:
	lbu a4, 0(a1)
	lbu a5, 0(a2)
	mul a4, a4, a5
	sh a4, 0(a0)
	addi a0, a0, 2
	addi a1, a1, 1
	addi a2, a2, 1
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size widen, . - widen

# An ordered sum needs no flag.
# expect ordered_sum: vectorized
	.global ordered_sum
	.type ordered_sum, @function
ordered_sum:
	blez a3, 9f
1:
	flw fa5, 0(a0)
	fadd.s fa0, fa0, fa5
	addi a0, a0, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size ordered_sum, . - ordered_sum

# A fused sum does.
# expect fused_sum: needs the last one's fa0
	.global fused_sum
	.type fused_sum, @function
fused_sum:
	blez a3, 9f
1:
	flw fa5, 0(a0)
	fmadd.s fa0, fa5, fa5, fa0
	addi a0, a0, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size fused_sum, . - fused_sum

# The hint sets the grouping.
# expect forced: vectorized
	.global forced
	.type forced, @function
forced:
	blez a3, 9f
1:
	# lathe: vectorize width=32
	sw a1, 0(a0)
	addi a0, a0, 4
	addi a3, a3, -1
	bnez a3, 1b
9:
	ret
	.size forced, . - forced

# Trips that do not depend on each other run forward.
# expect falling: vectorized
	.global falling
	.type falling, @function
falling:
	blez a2, 9f
1:
	lw a4, 0(a1)
	not a4, a4
	sw a4, 0(a0)
	addi a0, a0, -4
	addi a1, a1, -4
	addi a2, a2, -1
	bnez a2, 1b
9:
	ret
	.size falling, . - falling

# These overwrite what an earlier one read, so they keep their order.
# expect moves_up: vectorized
	.global moves_up
	.type moves_up, @function
moves_up:
	blez a2, 9f
1:
	lw a4, 0(a0)
	sw a4, 4(a0)
	addi a0, a0, -4
	addi a2, a2, -1
	bnez a2, 1b
9:
	ret
	.size moves_up, . - moves_up

# So does an exact float sum.
# expect falling_sum: vectorized
	.global falling_sum
	.type falling_sum, @function
falling_sum:
	blez a2, 9f
1:
	flw fa5, 0(a0)
	fadd.s fa0, fa0, fa5
	addi a0, a0, -4
	addi a2, a2, -1
	bnez a2, 1b
9:
	ret
	.size falling_sum, . - falling_sum

# Both sides of a branch end in a copy of the loop's test.
# expect copied_end: vectorized
	.global copied_end
	.type copied_end, @function
copied_end:
	li a0, 0
1:
	lh a4, 0(a1)
	addi a1, a1, 2
	bltz a4, 2f
	bne a1, a2, 1b
	j 9f
2:
	addiw a0, a0, 1
	bne a1, a2, 1b
9:
	ret
	.size copied_end, . - copied_end

# There is no count, and so only a search, where the tests differ,
# expect other_limit: would not pay
	.global other_limit
	.type other_limit, @function
other_limit:
	li a0, 0
1:
	lh a4, 0(a1)
	addi a1, a1, 2
	bltz a4, 2f
	bne a1, a2, 1b
	j 9f
2:
	addiw a0, a0, 1
	bne a1, a3, 1b
9:
	ret
	.size other_limit, . - other_limit

# or the places that they leave for.
# expect other_exit: would not pay
	.global other_exit
	.type other_exit, @function
other_exit:
	li a0, 0
1:
	lh a4, 0(a1)
	addi a1, a1, 2
	bltz a4, 2f
	bne a1, a2, 1b
	j 9f
2:
	addiw a0, a0, 1
	bne a1, a2, 1b
	li a0, 7
9:
	ret
	.size other_exit, . - other_exit

# The scalar loop makes one whole trip, for the result.
# expect last_quotient: vectorized
	.global last_quotient
	.type last_quotient, @function
last_quotient:
	li a5, 0
1:
	bge a5, a3, 9f
	lw a4, 0(a1)
	div a0, a4, a6
	sw a4, 0(a2)
	addi a1, a1, 4
	addi a2, a2, 4
	addi a5, a5, 1
	j 1b
9:
	ret
	.size last_quotient, . - last_quotient

# That is not enough for a recurrence, even one through an instruction with no stated meaning.
# expect running_quotient: needs the last one's a0
	.global running_quotient
	.type running_quotient, @function
running_quotient:
	li a5, 0
1:
	bge a5, a3, 9f
	lw a4, 0(a1)
	div a0, a0, a4
	sw a4, 0(a2)
	addi a1, a1, 4
	addi a2, a2, 4
	addi a5, a5, 1
	j 1b
9:
	ret
	.size running_quotient, . - running_quotient

# Two loops make the same trips.
# expect same_trips: vectorized
	.global same_trips
	.type same_trips, %function
same_trips:
	li a3, 64
1:
	lw a4, 0(a0)
	addi a4, a4, 1
	sw a4, 0(a0)
	addi a0, a0, 4
	addi a3, a3, -1
	bnez a3, 1b
	li a3, 64
2:
	lw a4, 0(a1)
	addi a4, a4, 1
	sw a4, 0(a1)
	addi a1, a1, 4
	addi a3, a3, -1
	bnez a3, 2b
	ret
	.size same_trips, . - same_trips

# The second exit comes before the end of its trip.
# expect exit_before_latch: would not pay
	.global exit_before_latch
	.type exit_before_latch, %function
exit_before_latch:
	blez a3, 9f
1:
	lw a4, 0(a1)
	addi a1, a1, 4
	addi a0, a0, 4
	bltz a4, 2f
	sw a4, -4(a0)
	bne a1, a2, 1b
	j 9f
2:
	bne a1, a2, 3f
	j 9f
3:
	sw zero, -4(a0)
	j 1b
9:
	li a0, 0
	li a1, 0
	ret
	.size exit_before_latch, . - exit_before_latch

# The store may give the pointer its value, so the old one cannot be followed before the loop.
# expect stale_pointer: no known bounds
	.global stale_pointer
	.type stale_pointer, %function
stale_pointer:
1:
	ld a4, 0(a1)
	sd a4, 0(a0)
	ld t1, 0(a2)
	ld t1, 0(t1)
	add t2, t2, t1
	addi a0, a0, 8
	addi a1, a1, 8
	addi a3, a3, -1
	bnez a3, 1b
	mv a0, t2
	li a1, 0
	ret
	.size stale_pointer, . - stale_pointer

# A trap in a caller does not read the vector configuration that this leaves.
# expect before_trap: vectorized
	.global before_trap
	.type before_trap, %function
before_trap:
	li a4, 0
1:
	lw a5, 0(a0)
	add a4, a4, a5
	addi a0, a0, 4
	addi a1, a1, -1
	bnez a1, 1b
	mv a0, a4
	ret
	.size before_trap, . - before_trap

	.global traps
	.type traps, %function
traps:
	call before_trap
	ebreak
	.size traps, . - traps

# It takes a vector in v8, and returns it there.
# expect passes_vector: its values do not fit the vector registers
	.global passes_vector
	.type passes_vector, %function
passes_vector:
	.variant_cc passes_vector
1:
	lw a5, 0(a0)
	addi a5, a5, 1
	sw a5, 0(a0)
	addi a0, a0, 4
	addi a1, a1, -1
	bnez a1, 1b
	ret
	.size passes_vector, . - passes_vector

# A few of these steps overflow a word.
	.global vast_step
	.type vast_step, %function
vast_step:
	li a4, 1
	slli a4, a4, 63
	li a5, 0
1:
	sd a5, 0(a0)
	add a5, a5, a4
	addi a0, a0, 8
	addi a1, a1, -1
	bnez a1, 1b
	ret
	.size vast_step, . - vast_step
