# rv64gcv -O2
	.text

	.type mix, %function
mix:
	# lathe-fact: function
	slliw	a5,a0,1
	addw	a5,a5,a0
	addw	a5,a5,a1
	sraiw	a0,a5,2
	ret		# lathe-fact: reads x1 x10
	.size mix, . - mix

# A small private function is inlined, if the loop is then vectorized.
# expect calls_leaf: calls inlined, vectorized
	.global calls_leaf
	.type calls_leaf, %function
calls_leaf:
	# lathe-fact: function
	ble	a3,zero,.L8	# lathe-fact: taken=11
	addi	sp,sp,-48
	slli	a3,a3,2
	sd	s0,32(sp)	# lathe-fact: ordinary align=8
	sd	s1,24(sp)	# lathe-fact: ordinary align=8
	sd	s2,16(sp)	# lathe-fact: ordinary align=8
	sd	s3,8(sp)	# lathe-fact: ordinary align=8
	sd	ra,40(sp)	# lathe-fact: ordinary align=8
	mv	s0,a1
	mv	s2,a2
	mv	s1,a0
	add	s3,a1,a3
.L5:
	lw	a1,0(s2)		# lathe-fact: ordinary align=4 restrict=0
	lw	a0,0(s0)		# lathe-fact: ordinary align=4 restrict=0
	addi	s0,s0,4
	addi	s2,s2,4
	call	mix		# lathe-fact: reads x10:8 x11:8
	sw	a0,0(s1)	# lathe-fact: ordinary align=4 restrict=1
	addi	s1,s1,4
	bne	s0,s3,.L5	# lathe-fact: taken=89
	ld	ra,40(sp)		# lathe-fact: ordinary align=8
	ld	s0,32(sp)		# lathe-fact: ordinary align=8
	ld	s1,24(sp)		# lathe-fact: ordinary align=8
	ld	s2,16(sp)		# lathe-fact: ordinary align=8
	ld	s3,8(sp)		# lathe-fact: ordinary align=8
	addi	sp,sp,48
	jr	ra		# lathe-fact: reads x1 x8 x9 x18 x19 x1:8
.L8:
	ret		# lathe-fact: reads x1 x8 x9 x18 x19
	.size calls_leaf, . - calls_leaf

# expect calls_in_vain: left alone: it makes a call
	.global calls_in_vain
	.type calls_in_vain, %function
calls_in_vain:
	# lathe-fact: function
	li	a5,1
	ble	a1,a5,.L16	# lathe-fact: taken=11
	addi	sp,sp,-32
	sd	s0,16(sp)	# lathe-fact: ordinary align=8
	sd	s1,8(sp)	# lathe-fact: ordinary align=8
	sd	s2,0(sp)	# lathe-fact: ordinary align=8
	sd	ra,24(sp)	# lathe-fact: ordinary align=8
	mv	s2,a1
	mv	s0,a0
	li	s1,1
.L13:
	lw	a0,0(s0)		# lathe-fact: ordinary align=4
	mv	a1,s1
	addiw	s1,s1,1
	call	mix		# lathe-fact: reads x10:8 x11:8
	sw	a0,4(s0)	# lathe-fact: ordinary align=4
	addi	s0,s0,4
	bne	s2,s1,.L13	# lathe-fact: taken=89
	ld	ra,24(sp)		# lathe-fact: ordinary align=8
	ld	s0,16(sp)		# lathe-fact: ordinary align=8
	ld	s1,8(sp)		# lathe-fact: ordinary align=8
	ld	s2,0(sp)		# lathe-fact: ordinary align=8
	addi	sp,sp,32
	jr	ra		# lathe-fact: reads x1 x8 x9 x18 x1:8
.L16:
	ret		# lathe-fact: reads x1 x8 x9 x18
	.size calls_in_vain, . - calls_in_vain

# A division by a constant is a product.
# expect tenths: vectorized
	.global tenths
	.type tenths, %function
tenths:
	# lathe-fact: function
	ble	a2,zero,.L19	# lathe-fact: taken=11
	slli	a2,a2,2
	add	a4,a1,a2
	li	a3,10
.L21:
	lw	a5,0(a1)		# lathe-fact: ordinary align=4 restrict=0
	addi	a0,a0,4
	addi	a1,a1,4
	divuw	a5,a5,a3
	sw	a5,-4(a0)	# lathe-fact: ordinary align=4 restrict=1
	bne	a1,a4,.L21	# lathe-fact: taken=89
.L19:
	ret		# lathe-fact: reads x1
	.size tenths, . - tenths

# expect signed_sevenths: vectorized
	.global signed_sevenths
	.type signed_sevenths, %function
signed_sevenths:
	# lathe-fact: function
	ble	a2,zero,.L23	# lathe-fact: taken=11
	slli	a2,a2,1
	add	a4,a1,a2
	li	a3,7
.L25:
	lh	a5,0(a1)		# lathe-fact: ordinary align=2 restrict=0
	addi	a0,a0,2
	addi	a1,a1,2
	divw	a5,a5,a3
	sh	a5,-2(a0)	# lathe-fact: ordinary align=2 restrict=1
	bne	a1,a4,.L25	# lathe-fact: taken=89
.L23:
	ret		# lathe-fact: reads x1
	.size signed_sevenths, . - signed_sevenths

# The stride is known only at run time.
# expect column: vectorized
	.global column
	.type column, %function
column:
	# lathe-fact: function
	ble	a3,zero,.L27	# lathe-fact: taken=11
	slli	a3,a3,2
	slli	a2,a2,2
	add	a4,a0,a3
.L29:
	lw	a5,0(a1)		# lathe-fact: ordinary align=4 restrict=0
	addi	a0,a0,4
	add	a1,a1,a2
	addiw	a5,a5,1
	sw	a5,-4(a0)	# lathe-fact: ordinary align=4 restrict=1
	bne	a0,a4,.L29	# lathe-fact: taken=89
.L27:
	ret		# lathe-fact: reads x1
	.size column, . - column

# A short inner loop is unrolled.
# expect three_taps: the loop around it is vectorized
	.global three_taps
	.type three_taps, %function
three_taps:
	# lathe-fact: function
	ble	a3,zero,.L31	# lathe-fact: taken=11
	li	t4,0
	addi	t3,a2,12
.L33:
	mv	a4,a2
	mv	a6,a1
	li	a7,0
.L34:
	lw	t1,0(a6)		# lathe-fact: ordinary align=4 restrict=0
	lw	a5,0(a4)		# lathe-fact: ordinary align=4 restrict=0
	addi	a4,a4,4
	addi	a6,a6,4
	mulw	a5,a5,t1
	addw	a7,a5,a7
	bne	t3,a4,.L34	# lathe-fact: taken=75
	sw	a7,0(a0)	# lathe-fact: ordinary align=4 restrict=1
	addiw	t4,t4,1
	addi	a0,a0,4
	addi	a1,a1,4
	bne	a3,t4,.L33	# lathe-fact: taken=89
.L31:
	ret		# lathe-fact: reads x1
	.size three_taps, . - three_taps

# Pointers and factors are in spill slots, and the vector loop must spill too.
# expect crowded: vectorized
	.global crowded
	.type crowded, %function
crowded:
	# lathe-fact: function
	addi	sp,sp,-80
	lw	t5,144(sp)		# lathe-fact: ordinary align=16
	sd	s0,72(sp)	# lathe-fact: ordinary align=8
	sd	s1,64(sp)	# lathe-fact: ordinary align=8
	sd	s2,56(sp)	# lathe-fact: ordinary align=8
	sd	s3,48(sp)	# lathe-fact: ordinary align=8
	sd	s4,40(sp)	# lathe-fact: ordinary align=8
	sd	s5,32(sp)	# lathe-fact: ordinary align=8
	sd	s6,24(sp)	# lathe-fact: ordinary align=8
	sd	s7,16(sp)	# lathe-fact: ordinary align=8
	sd	s8,8(sp)	# lathe-fact: ordinary align=8
	lw	t6,80(sp)		# lathe-fact: ordinary align=16
	lw	t0,88(sp)		# lathe-fact: ordinary align=8
	lw	t2,96(sp)		# lathe-fact: ordinary align=16
	lw	s0,104(sp)		# lathe-fact: ordinary align=8
	lw	s1,112(sp)		# lathe-fact: ordinary align=16
	lw	s2,120(sp)		# lathe-fact: ordinary align=8
	lw	s3,128(sp)		# lathe-fact: ordinary align=16
	lw	s4,136(sp)		# lathe-fact: ordinary align=8
	ble	t5,zero,.L36	# lathe-fact: taken=11
	slli	t5,t5,2
	li	t3,0
.L38:
	add	s5,a2,t3
	add	t1,a1,t3
	lw	s8,0(s5)		# lathe-fact: ordinary align=4 restrict=2
	add	t4,a3,t3
	lw	t1,0(t1)		# lathe-fact: ordinary align=4 restrict=1
	lw	t4,0(t4)		# lathe-fact: ordinary align=4 restrict=3
	xor	s8,t6,s8
	xor	t1,a6,t1
	mulw	t1,t1,a7
	xor	t4,t2,t4
	add	s6,a4,t3
	add	s5,a5,t3
	lw	s7,0(s6)		# lathe-fact: ordinary align=4 restrict=4
	lw	s6,0(s5)		# lathe-fact: ordinary align=4 restrict=5
	add	s5,a0,t3
	xor	s7,s1,s7
	xor	s6,s3,s6
	addi	t3,t3,4
	mulw	s8,s8,t0
	mulw	t4,t4,s0
	addw	t1,t1,s8
	mulw	s7,s7,s2
	addw	t1,t1,t4
	mulw	t4,s6,s4
	addw	t1,t1,s7
	addw	t1,t1,t4
	sw	t1,0(s5)	# lathe-fact: ordinary align=4 restrict=6
	bne	t5,t3,.L38	# lathe-fact: taken=89
.L36:
	ld	s0,72(sp)		# lathe-fact: ordinary align=8
	ld	s1,64(sp)		# lathe-fact: ordinary align=8
	ld	s2,56(sp)		# lathe-fact: ordinary align=8
	ld	s3,48(sp)		# lathe-fact: ordinary align=8
	ld	s4,40(sp)		# lathe-fact: ordinary align=8
	ld	s5,32(sp)		# lathe-fact: ordinary align=8
	ld	s6,24(sp)		# lathe-fact: ordinary align=8
	ld	s7,16(sp)		# lathe-fact: ordinary align=8
	ld	s8,8(sp)		# lathe-fact: ordinary align=8
	addi	sp,sp,80
	jr	ra		# lathe-fact: reads x1 x8 x9 x18 x19 x20 x21 x22 x23 x24 x1:8
	.size crowded, . - crowded
