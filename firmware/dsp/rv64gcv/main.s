/* Made by `cargo xtask regenerate`, which runs:
   riscv64-unknown-elf-gcc -march=rv64gcv -mabi=lp64d -mcmodel=medany -ffreestanding -fno-pic -fno-asynchronous-unwind-tables -ffp-contract=off -O1 -S main.c */
	.file	"main.c"
	.option nopic
	.attribute arch, "rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_v1p0_zicsr2p0_zifencei2p0_zve32f1p0_zve32x1p0_zve64d1p0_zve64f1p0_zve64x1p0_zvl128b1p0_zvl32b1p0_zvl64b1p0"
	.attribute unaligned_access, 0
	.attribute stack_align, 16
	.text
	.align	1
	.type	random_word, @function
random_word:
	lla	a5,seed
	lw	a0,0(a5)
	slliw	a4,a0,13
	xor	a0,a0,a4
	srliw	a4,a0,17
	xor	a0,a0,a4
	slliw	a4,a0,5
	xor	a0,a0,a4
	sext.w	a0,a0
	sw	a0,0(a5)
	ret
	.size	random_word, .-random_word
	.align	1
	.type	check_fir, @function
check_fir:
	addi	sp,sp,-32
	sd	ra,24(sp)
	sd	s0,16(sp)
	sd	s1,8(sp)
	sd	s2,0(sp)
	mv	s1,a0
	mv	s0,a1
	ble	a1,zero,.L3
	lla	a0,.LANCHOR0
	slli	t4,a1,1
	li	a1,0
	lla	t3,.LANCHOR0+1256
	lla	a7,.LANCHOR1-1664
	li	t1,0
.L5:
	add	a3,t3,a1
	lla	a4,.LANCHOR1-1624
	mv	a2,t1
.L4:
	lh	a5,0(a3)
	lh	a6,0(a4)
	mulw	a5,a5,a6
	addw	a5,a5,a2
	sext.w	a2,a5
	addi	a3,a3,-2
	mv	a6,a4
	addi	a4,a4,-2
	bne	a6,a7,.L4
	srliw	a5,a5,15
	sh	a5,0(a0)
	addi	a0,a0,2
	addi	a1,a1,2
	bne	a1,t4,.L5
.L3:
	call	lathe_clock_start
	mv	s2,a0
	mv	a4,s0
	li	a3,21
	lla	a2,.LANCHOR1-1664
	lla	a1,.LANCHOR0+1216
	lla	a0,.LANCHOR1-448
	jalr	s1
	mv	a0,s2
	call	lathe_clock_since
	sd	a0,ticks,a5
	ld	ra,24(sp)
	ld	s0,16(sp)
	ld	s1,8(sp)
	ld	s2,0(sp)
	addi	sp,sp,32
	jr	ra
	.size	check_fir, .-check_fir
	.align	1
	.type	check_peak, @function
check_peak:
	addi	sp,sp,-32
	sd	ra,24(sp)
	sd	s0,16(sp)
	sd	s1,8(sp)
	sd	s2,0(sp)
	mv	s2,a0
	mv	s0,a1
	li	a5,-2147483648
	sw	a5,.LANCHOR0,a4
	ble	a1,zero,.L10
	lla	a5,.LANCHOR0+1216
	slli	a2,a1,2
	add	a2,a2,a5
	li	a1,0
	li	a3,-2147483648
	li	a6,1
	j	.L12
.L11:
	addi	a5,a5,4
	beq	a5,a2,.L15
.L12:
	lw	a4,0(a5)
	ble	a4,a3,.L11
	mv	a3,a4
	mv	a1,a6
	j	.L11
.L15:
	beq	a1,zero,.L10
	sw	a3,.LANCHOR0,a5
.L10:
	call	lathe_clock_start
	mv	s1,a0
	mv	a1,s0
	lla	a0,.LANCHOR0+1216
	jalr	s2
	sw	a0,.LANCHOR1-448,a5
	mv	a0,s1
	call	lathe_clock_since
	sd	a0,ticks,a5
	ld	ra,24(sp)
	ld	s0,16(sp)
	ld	s1,8(sp)
	ld	s2,0(sp)
	addi	sp,sp,32
	jr	ra
	.size	check_peak, .-check_peak
	.align	1
	.type	check_sum, @function
check_sum:
	addi	sp,sp,-32
	sd	ra,24(sp)
	sd	s0,16(sp)
	sd	s1,8(sp)
	sd	s2,0(sp)
	mv	s2,a0
	mv	s0,a1
	sw	zero,.LANCHOR0,a5
	ble	a1,zero,.L17
	lla	a5,.LANCHOR0+1216
	add	a2,a1,a5
	li	a3,0
.L18:
	lbu	a4,0(a5)
	addw	a4,a4,a3
	sext.w	a3,a4
	addi	a5,a5,1
	bne	a5,a2,.L18
	sw	a4,.LANCHOR0,a5
.L17:
	call	lathe_clock_start
	mv	s1,a0
	mv	a1,s0
	lla	a0,.LANCHOR0+1216
	jalr	s2
	sw	a0,.LANCHOR1-448,a5
	mv	a0,s1
	call	lathe_clock_since
	sd	a0,ticks,a5
	ld	ra,24(sp)
	ld	s0,16(sp)
	ld	s1,8(sp)
	ld	s2,0(sp)
	addi	sp,sp,32
	jr	ra
	.size	check_sum, .-check_sum
	.align	1
	.type	check_axpy, @function
check_axpy:
	addi	sp,sp,-32
	sd	ra,24(sp)
	sd	s0,16(sp)
	sd	s1,8(sp)
	sd	s2,0(sp)
	mv	s1,a0
	mv	s0,a1
	ble	a1,zero,.L22
	lla	a3,.LANCHOR0+1216
	lla	a2,.LANCHOR1-1664
	lla	a7,.LANCHOR1-448
	lla	a6,.LANCHOR0
	slli	t1,a1,2
	add	t1,t1,a3
	li	a1,1065353216
	flw	fa4,.LC0,a5
.L23:
	lw	a5,0(a3)
	srliw	a5,a5,9
	or	a5,a5,a1
	mv	a4,a5
	sw	a5,0(a3)
	lw	a5,0(a2)
	srliw	a5,a5,9
	or	a5,a5,a1
	sw	a5,0(a7)
	fmv.w.x	fa5,a4
	fmul.s	fa5,fa5,fa4
	fmv.w.x	fa3,a5
	fadd.s	fa5,fa5,fa3
	fsw	fa5,0(a6)
	addi	a3,a3,4
	addi	a2,a2,4
	addi	a7,a7,4
	addi	a6,a6,4
	bne	a3,t1,.L23
.L22:
	call	lathe_clock_start
	mv	s2,a0
	mv	a2,s0
	flw	fa0,.LC0,a5
	lla	a1,.LANCHOR0+1216
	lla	a0,.LANCHOR1-448
	jalr	s1
	mv	a0,s2
	call	lathe_clock_since
	sd	a0,ticks,a5
	ld	ra,24(sp)
	ld	s0,16(sp)
	ld	s1,8(sp)
	ld	s2,0(sp)
	addi	sp,sp,32
	jr	ra
	.size	check_axpy, .-check_axpy
	.align	1
	.type	check_relu, @function
check_relu:
	addi	sp,sp,-32
	sd	ra,24(sp)
	sd	s0,16(sp)
	sd	s1,8(sp)
	sd	s2,0(sp)
	mv	s2,a0
	mv	s0,a1
	ble	a1,zero,.L27
	lla	a3,.LANCHOR0+1216
	lla	a6,.LANCHOR0
	add	a7,a1,a3
.L29:
	lbu	a4,0(a3)
	slliw	a5,a4,24
	sraiw	a5,a5,24
	not	a5,a5
	srai	a5,a5,63
	and	a4,a4,a5
	sb	a4,0(a6)
	addi	a3,a3,1
	addi	a6,a6,1
	bne	a3,a7,.L29
.L27:
	call	lathe_clock_start
	mv	s1,a0
	mv	a2,s0
	lla	a1,.LANCHOR0+1216
	lla	a0,.LANCHOR1-448
	jalr	s2
	mv	a0,s1
	call	lathe_clock_since
	sd	a0,ticks,a5
	ld	ra,24(sp)
	ld	s0,16(sp)
	ld	s1,8(sp)
	ld	s2,0(sp)
	addi	sp,sp,32
	jr	ra
	.size	check_relu, .-check_relu
	.align	1
	.type	check_scale, @function
check_scale:
	addi	sp,sp,-32
	sd	ra,24(sp)
	sd	s0,16(sp)
	sd	s1,8(sp)
	sd	s2,0(sp)
	mv	s2,a0
	mv	s0,a1
	ble	a1,zero,.L33
	lla	a4,.LANCHOR0+1216
	lla	a2,.LANCHOR0
	slli	a7,a1,1
	add	a7,a7,a4
	li	a6,-24576
	addiw	a6,a6,1406
.L34:
	lh	a5,0(a4)
	mulw	a5,a5,a6
	sraiw	a5,a5,15
	sh	a5,0(a2)
	addi	a4,a4,2
	addi	a2,a2,2
	bne	a4,a7,.L34
.L33:
	call	lathe_clock_start
	mv	s1,a0
	mv	a3,s0
	li	a2,-24576
	addi	a2,a2,1406
	lla	a1,.LANCHOR0+1216
	lla	a0,.LANCHOR1-448
	jalr	s2
	mv	a0,s1
	call	lathe_clock_since
	sd	a0,ticks,a5
	ld	ra,24(sp)
	ld	s0,16(sp)
	ld	s1,8(sp)
	ld	s2,0(sp)
	addi	sp,sp,32
	jr	ra
	.size	check_scale, .-check_scale
	.align	1
	.type	check_add, @function
check_add:
	addi	sp,sp,-32
	sd	ra,24(sp)
	sd	s0,16(sp)
	sd	s1,8(sp)
	sd	s2,0(sp)
	mv	s2,a0
	mv	s0,a1
	ble	a1,zero,.L38
	lla	a5,.LANCHOR0+1216
	lla	a6,.LANCHOR1-1664
	lla	a2,.LANCHOR0
	slli	t1,a1,2
	add	t1,t1,a5
.L39:
	lw	a7,0(a5)
	lw	a4,0(a6)
	addw	a4,a4,a7
	sw	a4,0(a2)
	addi	a5,a5,4
	addi	a6,a6,4
	addi	a2,a2,4
	bne	a5,t1,.L39
.L38:
	call	lathe_clock_start
	mv	s1,a0
	mv	a3,s0
	lla	a2,.LANCHOR1-1664
	lla	a1,.LANCHOR0+1216
	lla	a0,.LANCHOR1-448
	jalr	s2
	mv	a0,s1
	call	lathe_clock_since
	sd	a0,ticks,a5
	ld	ra,24(sp)
	ld	s0,16(sp)
	ld	s1,8(sp)
	ld	s2,0(sp)
	addi	sp,sp,32
	jr	ra
	.size	check_add, .-check_add
	.align	1
	.type	print_number, @function
print_number:
	addi	sp,sp,-16
	sd	ra,8(sp)
	sd	s0,0(sp)
	mv	s0,a0
	li	a5,9
	bgtu	a0,a5,.L45
.L43:
	li	a5,10
	remuw	a0,s0,a5
	addiw	a0,a0,48
	andi	a0,a0,127
	call	lathe_putchar
	ld	ra,8(sp)
	ld	s0,0(sp)
	addi	sp,sp,16
	jr	ra
.L45:
	li	a0,10
	divuw	a0,s0,a0
	call	print_number
	j	.L43
	.size	print_number, .-print_number
	.align	1
	.type	print, @function
print:
	addi	sp,sp,-16
	sd	ra,8(sp)
	sd	s0,0(sp)
	mv	s0,a0
	lbu	a0,0(a0)
	beq	a0,zero,.L46
.L48:
	addi	s0,s0,1
	call	lathe_putchar
	lbu	a0,0(s0)
	bne	a0,zero,.L48
.L46:
	ld	ra,8(sp)
	ld	s0,0(sp)
	addi	sp,sp,16
	jr	ra
	.size	print, .-print
	.align	1
	.type	check_dot, @function
check_dot:
	addi	sp,sp,-32
	sd	ra,24(sp)
	sd	s0,16(sp)
	sd	s1,8(sp)
	sd	s2,0(sp)
	mv	s1,a0
	mv	s0,a1
	beq	a1,zero,.L54
	addiw	a6,a1,-1
	slli	a5,a1,1
	addi	a5,a5,-2
	lla	a3,.LANCHOR0+1216
	add	a3,a3,a5
	lla	a4,.LANCHOR1-1664
	add	a4,a4,a5
	li	a7,0
	li	t3,-1
.L53:
	lh	a5,0(a3)
	lh	t1,0(a4)
	mulw	a5,a5,t1
	addw	a7,a5,a7
	addiw	a6,a6,-1
	addi	a3,a3,-2
	addi	a4,a4,-2
	bne	a6,t3,.L53
.L52:
	sw	a7,.LANCHOR0,a5
	call	lathe_clock_start
	mv	s2,a0
	mv	a2,s0
	lla	a1,.LANCHOR1-1664
	lla	a0,.LANCHOR0+1216
	jalr	s1
	sw	a0,.LANCHOR1-448,a5
	mv	a0,s2
	call	lathe_clock_since
	sd	a0,ticks,a5
	ld	ra,24(sp)
	ld	s0,16(sp)
	ld	s1,8(sp)
	ld	s2,0(sp)
	addi	sp,sp,32
	jr	ra
.L54:
	li	a7,0
	j	.L52
	.size	check_dot, .-check_dot
	.section	.rodata.str1.8,"aMS",@progbits,1
	.align	3
.LC1:
	.string	" WRONG hash "
	.align	3
.LC2:
	.string	" ok hash "
	.align	3
.LC3:
	.string	"FAIL\n"
	.align	3
.LC4:
	.string	"PASS\n"
	.align	3
.LC5:
	.string	" ticks "
	.align	3
.LC6:
	.string	"\n"
	.text
	.align	1
	.globl	main
	.type	main, @function
main:
	addi	sp,sp,-128
	sd	ra,120(sp)
	sd	s0,112(sp)
	sd	s1,104(sp)
	sd	s2,96(sp)
	sd	s3,88(sp)
	sd	s4,80(sp)
	sd	s5,72(sp)
	sd	s6,64(sp)
	sd	s7,56(sp)
	sd	s8,48(sp)
	sd	s9,40(sp)
	sd	s10,32(sp)
	sd	s11,24(sp)
	lla	s11,.LANCHOR2
	sd	zero,0(sp)
	lla	s10,.LANCHOR0+2428
	lla	s9,.LANCHOR1+764
	j	.L63
.L62:
	call	print
	mv	a0,s6
	call	print_number
	lla	a0,.LC5
	call	print
	lla	a5,ticks
	lw	a0,0(a5)
	call	print_number
	lla	a0,.LC6
	call	print
	snez	s7,s7
	ld	a5,0(sp)
	addw	a5,s7,a5
	sd	a5,0(sp)
	addi	s11,s11,24
	lla	a5,.LANCHOR2+240
	beq	s11,a5,.L71
.L63:
	lla	s8,.LANCHOR2+240
	li	s6,0
	li	s7,0
	sd	s11,8(sp)
.L58:
	lla	s1,.LANCHOR0+1216
	lla	s5,.LANCHOR1-1664
	lla	s4,.LANCHOR0
	lla	s0,.LANCHOR1-448
	mv	s3,s0
	mv	s2,s4
.L59:
	call	random_word
	sw	a0,0(s1)
	call	random_word
	sw	a0,0(s5)
	call	random_word
	sext.w	a0,a0
	sw	a0,0(s2)
	sw	a0,0(s3)
	addi	s1,s1,4
	addi	s5,s5,4
	addi	s2,s2,4
	addi	s3,s3,4
	bne	s1,s10,.L59
	ld	a5,8(s11)
	lbu	a1,0(s8)
	ld	a0,16(s11)
	jalr	a5
.L60:
	lw	a4,0(s0)
	lw	a5,0(s4)
	xor	a5,a5,a4
	or	s7,a5,s7
	slliw	a5,s6,5
	subw	a5,a5,s6
	addw	s6,a5,a4
	addi	s0,s0,4
	addi	s4,s4,4
	bne	s9,s0,.L60
	addi	s8,s8,1
	lla	a5,.LANCHOR2+262
	bne	s8,a5,.L58
	ld	a5,8(sp)
	ld	a0,0(a5)
	call	print
	lla	a0,.LC2
	beq	s7,zero,.L62
	lla	a0,.LC1
	j	.L62
.L71:
	lla	a0,.LC4
	ld	a5,0(sp)
	beq	a5,zero,.L64
	lla	a0,.LC3
.L64:
	call	print
	ld	a0,0(sp)
	ld	ra,120(sp)
	ld	s0,112(sp)
	ld	s1,104(sp)
	ld	s2,96(sp)
	ld	s3,88(sp)
	ld	s4,80(sp)
	ld	s5,72(sp)
	ld	s6,64(sp)
	ld	s7,56(sp)
	ld	s8,48(sp)
	ld	s9,40(sp)
	ld	s10,32(sp)
	ld	s11,24(sp)
	addi	sp,sp,128
	jr	ra
	.size	main, .-main
	.section	.rodata.str1.8
	.align	3
.LC7:
	.string	"add_i32"
	.align	3
.LC8:
	.string	"scale_q15"
	.align	3
.LC9:
	.string	"relu_i8"
	.align	3
.LC10:
	.string	"axpy_f32"
	.align	3
.LC11:
	.string	"dot_q15"
	.align	3
.LC12:
	.string	"sum_u8"
	.align	3
.LC13:
	.string	"peak_i32"
	.align	3
.LC14:
	.string	"fir_q15"
	.align	3
.LC15:
	.string	"add_i32_hand"
	.align	3
.LC16:
	.string	"sum_u8_hand"
	.section	.srodata.cst4,"aM",@progbits,4
	.align	2
.LC0:
	.word	1050253722
	.section	.rodata
	.align	3
	.set	.LANCHOR2,. + 0
	.type	tests, @object
	.size	tests, 240
tests:
	.dword	.LC7
	.dword	check_add
	.dword	add_i32
	.dword	.LC8
	.dword	check_scale
	.dword	scale_q15
	.dword	.LC9
	.dword	check_relu
	.dword	relu_i8
	.dword	.LC10
	.dword	check_axpy
	.dword	axpy_f32
	.dword	.LC11
	.dword	check_dot
	.dword	dot_q15
	.dword	.LC12
	.dword	check_sum
	.dword	sum_u8
	.dword	.LC13
	.dword	check_peak
	.dword	peak_i32
	.dword	.LC14
	.dword	check_fir
	.dword	fir_q15
	.dword	.LC15
	.dword	check_add
	.dword	add_i32_hand
	.dword	.LC16
	.dword	check_sum
	.dword	sum_u8_hand
	.type	sizes, @object
	.size	sizes, 22
sizes:
	.string	""
	.ascii	"\001\002\003\004\005\007\b\t\017\020\021\037 !?@A\177\200\201"
	.ascii	"\372"
	.bss
	.align	3
	.set	.LANCHOR0,. + 0
	.set	.LANCHOR1,. + 4096
	.type	expected, @object
	.size	expected, 1212
expected:
	.zero	1212
	.zero	4
	.type	a, @object
	.size	a, 1212
a:
	.zero	1212
	.zero	4
	.type	b, @object
	.size	b, 1212
b:
	.zero	1212
	.zero	4
	.type	out, @object
	.size	out, 1212
out:
	.zero	1212
	.section	.sbss,"aw",@nobits
	.align	3
	.type	ticks, @object
	.size	ticks, 8
ticks:
	.zero	8
	.section	.sdata,"aw"
	.align	2
	.type	seed, @object
	.size	seed, 4
seed:
	.word	1
	.ident	"GCC: (12.2.0-14+deb12u1+11+b2) 12.2.0"
