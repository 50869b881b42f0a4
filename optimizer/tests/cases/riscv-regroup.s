# rv64gcv -O2 --ordinary-memory
	.text

# The arrays may overlap, so the copy is behind checks.
# expect doubled: given larger register groups
	.global doubled
	.type doubled, @function
doubled:
	# lathe: returns a0
	blez a3, 9f
1:
	vsetvli a5, a3, e32, m1, ta, ma
	vle32.v v1, (a1)
	vadd.vv v1, v1, v1
	vse32.v v1, (a0)
	sub a3, a3, a5
	slli a4, a5, 2
	add a0, a0, a4
	add a1, a1, a4
	bnez a3, 1b
9:
	ret
	.size doubled, . - doubled

# An invariant is copied to each part of its group.
# expect in_place: given larger register groups
	.global in_place
	.type in_place, @function
in_place:
	# lathe: returns a0
	blez a3, 9f
	vsetvli a5, zero, e32, m1, ta, ma
	vid.v v2
1:
	vsetvli a5, a3, e32, m1, ta, ma
	vle32.v v1, (a0)
	vmul.vv v1, v1, v2
	vse32.v v1, (a0)
	sub a3, a3, a5
	slli a4, a5, 2
	add a0, a0, a4
	bnez a3, 1b
9:
	ret
	.size in_place, . - in_place

# The parts of a total start at zero, and are folded into it lane by lane.
# expect squares: given larger register groups
	.global squares
	.type squares, @function
squares:
	# lathe: returns a0
	blez a3, 9f
	vsetvli a5, zero, e32, m1, ta, ma
	vmv.v.i v1, 0
1:
	vsetvli a5, a3, e16, mf2, tu, ma
	vle16.v v2, (a1)
	vwmacc.vv v1, v2, v2
	sub a3, a3, a5
	slli a4, a5, 1
	add a1, a1, a4
	bnez a3, 1b
	vsetvli a5, zero, e32, m1, ta, ma
	vredsum.vs v1, v1, v1
	vmv.x.s a0, v1
9:
	ret
	.size squares, . - squares

# The parts of a maximum start as it does.
# expect greatest: given larger register groups
	.global greatest
	.type greatest, @function
greatest:
	# lathe: returns a0
	blez a3, 9f
	vsetvli a5, zero, e32, m1, ta, ma
	vmv.v.i v1, 0
1:
	vsetvli a5, a3, e32, m1, tu, ma
	vle32.v v2, (a1)
	vmax.vv v1, v1, v2
	sub a3, a3, a5
	slli a4, a5, 2
	add a1, a1, a4
	bnez a3, 1b
	vsetvli a5, zero, e32, m1, ta, ma
	vredmax.vs v1, v1, v1
	vmv.x.s a0, v1
9:
	ret
	.size greatest, . - greatest

# expect masked: given larger register groups
	.global masked
	.type masked, @function
masked:
	# lathe: returns a0
	blez a3, 9f
1:
	vsetvli a5, a3, e32, m1, ta, ma
	vle32.v v1, (a1)
	vmslt.vx v0, v1, a2
	vse32.v v1, (a0), v0.t
	sub a3, a3, a5
	slli a4, a5, 2
	add a0, a0, a4
	add a1, a1, a4
	bnez a3, 1b
9:
	ret
	.size masked, . - masked

# expect float_sum: fast-math
	.global float_sum
	.type float_sum, @function
float_sum:
	# lathe: returns a0
	blez a3, 9f
	vsetvli a5, zero, e32, m1, ta, ma
	vmv.v.i v1, 0
1:
	vsetvli a5, a3, e32, m1, tu, ma
	vle32.v v2, (a1)
	vfadd.vv v1, v1, v2
	sub a3, a3, a5
	slli a4, a5, 2
	add a1, a1, a4
	bnez a3, 1b
	vsetvli a5, zero, e32, m1, ta, ma
	vredxor.vs v1, v1, v1
	vmv.x.s a0, v1
9:
	ret
	.size float_sum, . - float_sum

# A total that is read on each trip depends on the length of a trip.
# expect running: no total
	.global running
	.type running, @function
running:
	# lathe: returns a0
	blez a3, 9f
	vsetvli a5, zero, e32, m1, ta, ma
	vmv.v.i v1, 0
1:
	vsetvli a5, a3, e32, m1, tu, ma
	vle32.v v2, (a1)
	vadd.vv v1, v1, v2
	vse32.v v1, (a0)
	sub a3, a3, a5
	slli a4, a5, 2
	add a0, a0, a4
	add a1, a1, a4
	bnez a3, 1b
9:
	ret
	.size running, . - running

# expect subtrahend: no total
	.global subtrahend
	.type subtrahend, @function
subtrahend:
	# lathe: returns a0
	blez a3, 9f
	vsetvli a5, zero, e32, m1, ta, ma
	vmv.v.i v1, 0
1:
	vsetvli a5, a3, e32, m1, tu, ma
	vle32.v v2, (a1)
	vsub.vv v1, v2, v1
	sub a3, a3, a5
	slli a4, a5, 2
	add a1, a1, a4
	bnez a3, 1b
	vsetvli a5, zero, e32, m1, ta, ma
	vredsum.vs v1, v1, v1
	vmv.x.s a0, v1
9:
	ret
	.size subtrahend, . - subtrahend

# expect slid: not the same for every lane
	.global slid
	.type slid, @function
slid:
	# lathe: returns a0
	blez a3, 9f
1:
	vsetvli a5, a3, e32, m1, ta, ma
	vle32.v v1, (a1)
	vslide1up.vx v2, v1, zero
	vse32.v v2, (a0)
	sub a3, a3, a5
	slli a4, a5, 2
	add a0, a0, a4
	add a1, a1, a4
	bnez a3, 1b
9:
	ret
	.size slid, . - slid

# expect adds_length: not the same for every lane
	.global adds_length
	.type adds_length, @function
adds_length:
	# lathe: returns a0
	blez a3, 9f
1:
	vsetvli a5, a3, e32, m1, ta, ma
	vle32.v v1, (a1)
	vadd.vx v1, v1, a5
	vse32.v v1, (a0)
	sub a3, a3, a5
	slli a4, a5, 2
	add a0, a0, a4
	add a1, a1, a4
	bnez a3, 1b
9:
	ret
	.size adds_length, . - adds_length

# expect counts_trips: do not all step
	.global counts_trips
	.type counts_trips, @function
counts_trips:
	# lathe: returns a0
	blez a3, 9f
1:
	vsetvli a5, a3, e32, m1, ta, ma
	vle32.v v1, (a1)
	vse32.v v1, (a0)
	addi a2, a2, 1
	sub a3, a3, a5
	slli a4, a5, 2
	add a0, a0, a4
	add a1, a1, a4
	bnez a3, 1b
	mv a0, a2
9:
	ret
	.size counts_trips, . - counts_trips

# expect leaves_gaps: do not all step
	.global leaves_gaps
	.type leaves_gaps, @function
leaves_gaps:
	# lathe: returns a0
	blez a3, 9f
1:
	vsetvli a5, a3, e32, m1, ta, ma
	vle32.v v1, (a1)
	vse32.v v1, (a0)
	sub a3, a3, a5
	slli a4, a5, 3
	add a0, a0, a4
	add a1, a1, a4
	bnez a3, 1b
9:
	ret
	.size leaves_gaps, . - leaves_gaps

# expect largest: do not fit
	.global largest
	.type largest, @function
largest:
	# lathe: returns a0
	blez a3, 9f
1:
	vsetvli a5, a3, e32, m8, ta, ma
	vle32.v v8, (a1)
	vse32.v v8, (a0)
	sub a3, a3, a5
	slli a4, a5, 2
	add a0, a0, a4
	add a1, a1, a4
	bnez a3, 1b
9:
	ret
	.size largest, . - largest
