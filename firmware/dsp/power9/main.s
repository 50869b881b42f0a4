/* Made by `cargo xtask regenerate`, which runs:
   powerpc64le-linux-gnu-gcc -mcpu=power9 -ffreestanding -fno-pic -fno-asynchronous-unwind-tables -ffp-contract=off -O1 -S main.c */
	.file	"main.c"
	.machine power9
	.abiversion 2
	.section	".text"
	.align 2
	.type	random_word, @function
random_word:
.LCF0:
0:	addis 2,12,.TOC.-.LCF0@ha
	addi 2,2,.TOC.-.LCF0@l
	.localentry	random_word,.-random_word
	addis 8,2,.LANCHOR0@toc@ha
	lwz 9,.LANCHOR0@toc@l(8)
	slwi 10,9,13
	xor 10,10,9
	srwi 9,10,17
	xor 9,9,10
	slwi 3,9,5
	xor 3,3,9
	stw 3,.LANCHOR0@toc@l(8)
	rldicl 3,3,0,32
	blr
	.long 0
	.byte 0,0,0,0,0,0,0,0
	.size	random_word,.-random_word
	.align 2
	.type	check_fir, @function
check_fir:
.LCF1:
0:	addis 2,12,.TOC.-.LCF1@ha
	addi 2,2,.TOC.-.LCF1@l
	.localentry	check_fir,.-check_fir
	mflr 0
	std 0,16(1)
	std 28,-32(1)
	std 29,-24(1)
	std 30,-16(1)
	std 31,-8(1)
	stdu 1,-64(1)
	std 2,24(1)
	mr 30,3
	mr 31,4
	cmpwi 0,4,0
	ble 0,.L3
	sldi 0,4,1
	li 5,0
	addis 4,2,.LANCHOR1@toc@ha
	addi 4,4,.LANCHOR1@toc@l
	addis 12,2,.LANCHOR1+42@toc@ha
	addi 12,12,.LANCHOR1+42@toc@l
	addis 11,2,.LANCHOR1+2424@toc@ha
	addi 11,11,.LANCHOR1+2424@toc@l
.L5:
	add 8,12,5
	addi 10,4,1254
	li 9,0
	li 7,21
	mtctr 7
.L4:
	lhau 6,-2(8)
	lhau 7,-2(10)
	maddld 9,6,7,9
	bdnz .L4
	srwi 9,9,15
	sthx 9,5,11
	addi 5,5,2
	cmpld 0,5,0
	bne 0,.L5
.L3:
	bl lathe_clock_start
	nop
	mr 29,3
	addis 28,2,.LANCHOR1@toc@ha
	addi 28,28,.LANCHOR1@toc@l
	mr 7,31
	li 6,21
	addis 5,2,.LANCHOR1+1212@toc@ha
	addi 5,5,.LANCHOR1+1212@toc@l
	mr 4,28
	addis 3,2,.LANCHOR1+3636@toc@ha
	addi 3,3,.LANCHOR1+3636@toc@l
	mr 12,30
	mtctr 30
	bctrl
	ld 2,24(1)
	mr 3,29
	bl lathe_clock_since
	nop
	std 3,4848(28)
	addi 1,1,64
	ld 0,16(1)
	mtlr 0
	ld 28,-32(1)
	ld 29,-24(1)
	ld 30,-16(1)
	ld 31,-8(1)
	blr
	.long 0
	.byte 0,0,0,1,128,4,0,0
	.size	check_fir,.-check_fir
	.align 2
	.type	check_peak, @function
check_peak:
.LCF2:
0:	addis 2,12,.TOC.-.LCF2@ha
	addi 2,2,.TOC.-.LCF2@l
	.localentry	check_peak,.-check_peak
	mflr 0
	std 0,16(1)
	std 28,-32(1)
	std 29,-24(1)
	std 30,-16(1)
	std 31,-8(1)
	stdu 1,-64(1)
	std 2,24(1)
	mr 30,3
	mr 31,4
	lis 9,0x8000
	addis 10,2,.LANCHOR1+2424@toc@ha
	stw 9,.LANCHOR1+2424@toc@l(10)
	cmpwi 0,4,0
	ble 0,.L11
	rldicl 10,4,0,32
	addis 8,2,.LANCHOR1+-4@toc@ha
	addi 8,8,.LANCHOR1-4@toc@l
	li 6,0
	lis 7,0x8000
	li 5,1
	mtctr 10
	b .L13
.L12:
	addi 10,10,-1
	bdz .L17
.L13:
	lwzu 9,4(8)
	cmpw 0,9,7
	ble 0,.L12
	mr 7,9
	mr 6,5
	b .L12
.L17:
	andi. 6,6,0xff
	beq 0,.L11
	addis 9,2,.LANCHOR1+2424@toc@ha
	stw 7,.LANCHOR1+2424@toc@l(9)
.L11:
	bl lathe_clock_start
	nop
	mr 28,3
	addis 29,2,.LANCHOR1@toc@ha
	addi 29,29,.LANCHOR1@toc@l
	mr 4,31
	mr 3,29
	mr 12,30
	mtctr 30
	bctrl
	ld 2,24(1)
	stw 3,3636(29)
	mr 3,28
	bl lathe_clock_since
	nop
	std 3,4848(29)
	addi 1,1,64
	ld 0,16(1)
	mtlr 0
	ld 28,-32(1)
	ld 29,-24(1)
	ld 30,-16(1)
	ld 31,-8(1)
	blr
	.long 0
	.byte 0,0,0,1,128,4,0,0
	.size	check_peak,.-check_peak
	.align 2
	.type	check_sum, @function
check_sum:
.LCF3:
0:	addis 2,12,.TOC.-.LCF3@ha
	addi 2,2,.TOC.-.LCF3@l
	.localentry	check_sum,.-check_sum
	mflr 0
	std 0,16(1)
	std 28,-32(1)
	std 29,-24(1)
	std 30,-16(1)
	std 31,-8(1)
	stdu 1,-64(1)
	std 2,24(1)
	mr 30,3
	mr 31,4
	li 9,0
	addis 10,2,.LANCHOR1+2424@toc@ha
	stw 9,.LANCHOR1+2424@toc@l(10)
	cmpwi 0,4,0
	ble 0,.L19
	rldicl 10,4,0,32
	addis 8,2,.LANCHOR1+-1@toc@ha
	addi 8,8,.LANCHOR1-1@toc@l
	mtctr 10
.L20:
	lbzu 7,1(8)
	add 9,9,7
	addi 10,10,-1
	bdnz .L20
	addis 10,2,.LANCHOR1+2424@toc@ha
	stw 9,.LANCHOR1+2424@toc@l(10)
.L19:
	bl lathe_clock_start
	nop
	mr 28,3
	addis 29,2,.LANCHOR1@toc@ha
	addi 29,29,.LANCHOR1@toc@l
	mr 4,31
	mr 3,29
	mr 12,30
	mtctr 30
	bctrl
	ld 2,24(1)
	stw 3,3636(29)
	mr 3,28
	bl lathe_clock_since
	nop
	std 3,4848(29)
	addi 1,1,64
	ld 0,16(1)
	mtlr 0
	ld 28,-32(1)
	ld 29,-24(1)
	ld 30,-16(1)
	ld 31,-8(1)
	blr
	.long 0
	.byte 0,0,0,1,128,4,0,0
	.size	check_sum,.-check_sum
	.align 2
	.type	check_axpy, @function
check_axpy:
.LCF4:
0:	addis 2,12,.TOC.-.LCF4@ha
	addi 2,2,.TOC.-.LCF4@l
	.localentry	check_axpy,.-check_axpy
	mflr 0
	std 0,16(1)
	std 28,-32(1)
	std 29,-24(1)
	std 30,-16(1)
	std 31,-8(1)
	stdu 1,-64(1)
	std 2,24(1)
	mr 30,3
	mr 31,4
	cmpwi 0,4,0
	ble 0,.L25
	rldicl 7,4,0,32
	addis 8,2,.LANCHOR1+-4@toc@ha
	addi 8,8,.LANCHOR1-4@toc@l
	li 9,0
	addis 5,2,.LANCHOR1+3636@toc@ha
	addi 5,5,.LANCHOR1+3636@toc@l
	addis 12,2,.LANCHOR1+1212@toc@ha
	addi 12,12,.LANCHOR1+1212@toc@l
	addis 11,2,.LANCHOR1+2424@toc@ha
	addi 11,11,.LANCHOR1+2424@toc@l
	addis 10,2,.LC0@toc@ha
	lfs 11,.LC0@toc@l(10)
	mtctr 7
.L26:
	lwzu 10,4(8)
	srwi 10,10,9
	oris 10,10,0x3f80
	stw 10,0(8)
	lwzx 10,9,12
	srwi 10,10,9
	oris 10,10,0x3f80
	stwx 10,9,5
	lfs 0,0(8)
	fmuls 0,0,11
	lfsx 12,9,5
	fadds 0,0,12
	stfsx 0,9,11
	addi 7,7,-1
	addi 9,9,4
	bdnz .L26
.L25:
	bl lathe_clock_start
	nop
	mr 29,3
	addis 28,2,.LANCHOR1@toc@ha
	addi 28,28,.LANCHOR1@toc@l
	mr 6,31
	addis 9,2,.LC0@toc@ha
	lfs 1,.LC0@toc@l(9)
	mr 4,28
	addis 3,2,.LANCHOR1+3636@toc@ha
	addi 3,3,.LANCHOR1+3636@toc@l
	mr 12,30
	mtctr 30
	bctrl
	ld 2,24(1)
	mr 3,29
	bl lathe_clock_since
	nop
	std 3,4848(28)
	addi 1,1,64
	ld 0,16(1)
	mtlr 0
	ld 28,-32(1)
	ld 29,-24(1)
	ld 30,-16(1)
	ld 31,-8(1)
	blr
	.long 0
	.byte 0,0,0,1,128,4,0,0
	.size	check_axpy,.-check_axpy
	.align 2
	.type	check_relu, @function
check_relu:
.LCF5:
0:	addis 2,12,.TOC.-.LCF5@ha
	addi 2,2,.TOC.-.LCF5@l
	.localentry	check_relu,.-check_relu
	mflr 0
	std 0,16(1)
	std 28,-32(1)
	std 29,-24(1)
	std 30,-16(1)
	std 31,-8(1)
	stdu 1,-64(1)
	std 2,24(1)
	mr 30,3
	mr 31,4
	cmpwi 0,4,0
	ble 0,.L31
	rldicl 8,4,0,32
	addis 6,2,.LANCHOR1+-1@toc@ha
	addi 6,6,.LANCHOR1-1@toc@l
	addis 7,2,.LANCHOR1+2423@toc@ha
	addi 7,7,.LANCHOR1+2423@toc@l
	mtctr 8
.L33:
	lbzu 10,1(6)
	extsb 9,10
	not 9,9
	srawi 9,9,31
	and 10,10,9
	stbu 10,1(7)
	addi 8,8,-1
	bdnz .L33
.L31:
	bl lathe_clock_start
	nop
	mr 29,3
	addis 28,2,.LANCHOR1@toc@ha
	addi 28,28,.LANCHOR1@toc@l
	mr 5,31
	mr 4,28
	addis 3,2,.LANCHOR1+3636@toc@ha
	addi 3,3,.LANCHOR1+3636@toc@l
	mr 12,30
	mtctr 30
	bctrl
	ld 2,24(1)
	mr 3,29
	bl lathe_clock_since
	nop
	std 3,4848(28)
	addi 1,1,64
	ld 0,16(1)
	mtlr 0
	ld 28,-32(1)
	ld 29,-24(1)
	ld 30,-16(1)
	ld 31,-8(1)
	blr
	.long 0
	.byte 0,0,0,1,128,4,0,0
	.size	check_relu,.-check_relu
	.align 2
	.type	check_scale, @function
check_scale:
.LCF6:
0:	addis 2,12,.TOC.-.LCF6@ha
	addi 2,2,.TOC.-.LCF6@l
	.localentry	check_scale,.-check_scale
	mflr 0
	std 0,16(1)
	std 28,-32(1)
	std 29,-24(1)
	std 30,-16(1)
	std 31,-8(1)
	stdu 1,-64(1)
	std 2,24(1)
	mr 30,3
	mr 31,4
	cmpwi 0,4,0
	ble 0,.L38
	rldicl 10,4,0,32
	addis 7,2,.LANCHOR1+-2@toc@ha
	addi 7,7,.LANCHOR1-2@toc@l
	addis 8,2,.LANCHOR1+2422@toc@ha
	addi 8,8,.LANCHOR1+2422@toc@l
	mtctr 10
.L39:
	lhau 9,2(7)
	mulli 9,9,-23170
	srawi 9,9,15
	sthu 9,2(8)
	addi 10,10,-1
	bdnz .L39
.L38:
	bl lathe_clock_start
	nop
	mr 29,3
	addis 28,2,.LANCHOR1@toc@ha
	addi 28,28,.LANCHOR1@toc@l
	mr 6,31
	li 5,-23170
	mr 4,28
	addis 3,2,.LANCHOR1+3636@toc@ha
	addi 3,3,.LANCHOR1+3636@toc@l
	mr 12,30
	mtctr 30
	bctrl
	ld 2,24(1)
	mr 3,29
	bl lathe_clock_since
	nop
	std 3,4848(28)
	addi 1,1,64
	ld 0,16(1)
	mtlr 0
	ld 28,-32(1)
	ld 29,-24(1)
	ld 30,-16(1)
	ld 31,-8(1)
	blr
	.long 0
	.byte 0,0,0,1,128,4,0,0
	.size	check_scale,.-check_scale
	.align 2
	.type	check_add, @function
check_add:
.LCF7:
0:	addis 2,12,.TOC.-.LCF7@ha
	addi 2,2,.TOC.-.LCF7@l
	.localentry	check_add,.-check_add
	mflr 0
	std 0,16(1)
	std 28,-32(1)
	std 29,-24(1)
	std 30,-16(1)
	std 31,-8(1)
	stdu 1,-64(1)
	std 2,24(1)
	mr 30,3
	mr 31,4
	cmpwi 0,4,0
	ble 0,.L44
	rldicl 10,4,0,32
	addis 5,2,.LANCHOR1+-4@toc@ha
	addi 5,5,.LANCHOR1-4@toc@l
	addis 7,2,.LANCHOR1+1208@toc@ha
	addi 7,7,.LANCHOR1+1208@toc@l
	addis 8,2,.LANCHOR1+2420@toc@ha
	addi 8,8,.LANCHOR1+2420@toc@l
	mtctr 10
.L45:
	lwzu 9,4(5)
	lwzu 11,4(7)
	add 9,9,11
	stwu 9,4(8)
	addi 10,10,-1
	bdnz .L45
.L44:
	bl lathe_clock_start
	nop
	mr 29,3
	addis 28,2,.LANCHOR1@toc@ha
	addi 28,28,.LANCHOR1@toc@l
	mr 6,31
	addis 5,2,.LANCHOR1+1212@toc@ha
	addi 5,5,.LANCHOR1+1212@toc@l
	mr 4,28
	addis 3,2,.LANCHOR1+3636@toc@ha
	addi 3,3,.LANCHOR1+3636@toc@l
	mr 12,30
	mtctr 30
	bctrl
	ld 2,24(1)
	mr 3,29
	bl lathe_clock_since
	nop
	std 3,4848(28)
	addi 1,1,64
	ld 0,16(1)
	mtlr 0
	ld 28,-32(1)
	ld 29,-24(1)
	ld 30,-16(1)
	ld 31,-8(1)
	blr
	.long 0
	.byte 0,0,0,1,128,4,0,0
	.size	check_add,.-check_add
	.align 2
	.type	print_number, @function
print_number:
.LCF8:
0:	addis 2,12,.TOC.-.LCF8@ha
	addi 2,2,.TOC.-.LCF8@l
	.localentry	print_number,.-print_number
	mflr 0
	std 0,16(1)
	std 31,-8(1)
	stdu 1,-48(1)
	mr 31,3
	cmplwi 0,3,9
	bgt 0,.L52
.L50:
	lis 9,0xcccc
	ori 9,9,0xcccd
	mulhwu 3,31,9
	srwi 3,3,3
	mulli 3,3,10
	subf 3,3,31
	addi 3,3,48
	rlwinm 3,3,0,0xff
	bl lathe_putchar
	nop
	addi 1,1,48
	ld 0,16(1)
	mtlr 0
	ld 31,-8(1)
	blr
.L52:
	lis 9,0xcccc
	ori 9,9,0xcccd
	mulhwu 3,3,9
	rldicl 3,3,61,35
	bl print_number
	b .L50
	.long 0
	.byte 0,0,0,1,128,1,0,0
	.size	print_number,.-print_number
	.align 2
	.type	print, @function
print:
.LCF9:
0:	addis 2,12,.TOC.-.LCF9@ha
	addi 2,2,.TOC.-.LCF9@l
	.localentry	print,.-print
	std 31,-8(1)
	stdu 1,-48(1)
	mr 31,3
	lbz 3,0(3)
	andi. 9,3,0xff
	beq 0,.L53
	mflr 0
	std 0,64(1)
.L55:
	rlwinm 3,3,0,0xff
	bl lathe_putchar
	nop
	lbzu 3,1(31)
	andi. 9,3,0xff
	bne 0,.L55
	ld 0,64(1)
	mtlr 0
.L53:
	addi 1,1,48
	ld 31,-8(1)
	blr
	.long 0
	.byte 0,0,0,1,128,1,0,0
	.size	print,.-print
	.align 2
	.type	check_dot, @function
check_dot:
.LCF10:
0:	addis 2,12,.TOC.-.LCF10@ha
	addi 2,2,.TOC.-.LCF10@l
	.localentry	check_dot,.-check_dot
	mflr 0
	std 0,16(1)
	std 28,-32(1)
	std 29,-24(1)
	std 30,-16(1)
	std 31,-8(1)
	stdu 1,-64(1)
	std 2,24(1)
	mr 29,3
	mr. 31,4
	beq 0,.L61
	rldicl 8,31,0,32
	sldi 10,31,1
	addis 9,2,.LANCHOR1@toc@ha
	addi 9,9,.LANCHOR1@toc@l
	add 7,9,10
	addi 9,9,1212
	add 9,9,10
	li 10,0
	mtctr 8
.L60:
	lhau 5,-2(7)
	lhau 6,-2(9)
	maddld 10,5,6,10
	addi 8,8,-1
	bdnz .L60
.L59:
	addis 30,2,.LANCHOR1@toc@ha
	addi 30,30,.LANCHOR1@toc@l
	addis 9,2,.LANCHOR1+2424@toc@ha
	stw 10,.LANCHOR1+2424@toc@l(9)
	bl lathe_clock_start
	nop
	mr 28,3
	mr 5,31
	addi 4,30,1212
	mr 3,30
	mr 12,29
	mtctr 29
	bctrl
	ld 2,24(1)
	stw 3,3636(30)
	mr 3,28
	bl lathe_clock_since
	nop
	std 3,4848(30)
	addi 1,1,64
	ld 0,16(1)
	mtlr 0
	ld 28,-32(1)
	ld 29,-24(1)
	ld 30,-16(1)
	ld 31,-8(1)
	blr
.L61:
	li 10,0
	b .L59
	.long 0
	.byte 0,0,0,1,128,4,0,0
	.size	check_dot,.-check_dot
	.section	.rodata.str1.8,"aMS",@progbits,1
	.align 3
.LC3:
	.string	" WRONG hash "
	.align 3
.LC4:
	.string	" ok hash "
	.align 3
.LC5:
	.string	"FAIL\n"
	.align 3
.LC6:
	.string	"PASS\n"
	.align 3
.LC7:
	.string	" ticks "
	.align 3
.LC8:
	.string	"\n"
	.section	".text"
	.align 2
	.globl main
	.type	main, @function
main:
.LCF11:
0:	addis 2,12,.TOC.-.LCF11@ha
	addi 2,2,.TOC.-.LCF11@l
	.localentry	main,.-main
	mflr 0
	std 0,16(1)
	stfd 31,-8(1)
	std 17,-128(1)
	std 18,-120(1)
	std 19,-112(1)
	std 20,-104(1)
	std 21,-96(1)
	std 22,-88(1)
	std 23,-80(1)
	std 24,-72(1)
	std 25,-64(1)
	std 26,-56(1)
	std 27,-48(1)
	std 28,-40(1)
	std 29,-32(1)
	std 30,-24(1)
	std 31,-16(1)
	stdu 1,-160(1)
	std 2,24(1)
	addis 27,2,.LANCHOR2@toc@ha
	addi 27,27,.LANCHOR2@toc@l
	addis 24,2,.LANCHOR2+240@toc@ha
	addi 24,24,.LANCHOR2+240@toc@l
	li 25,0
	xxspltib 31,0
	b .L71
.L70:
	bl print
	rldicl 3,23,0,32
	bl print_number
	addis 3,2,.LC7@toc@ha
	addi 3,3,.LC7@toc@l
	bl print
	addis 9,2,.LANCHOR1+4848@toc@ha
	lwz 3,.LANCHOR1+4848@toc@l(9)
	bl print_number
	addis 3,2,.LC8@toc@ha
	addi 3,3,.LC8@toc@l
	bl print
	cmpwi 0,29,0
	li 9,1
	isel 9,0,9,2
	add 25,25,9
	addi 27,27,24
	cmpld 0,27,24
	beq 0,.L80
.L71:
	addis 28,2,.LANCHOR3+-1@toc@ha
	addi 28,28,.LANCHOR3-1@toc@l
	addis 26,2,.LANCHOR3+21@toc@ha
	addi 26,26,.LANCHOR3+21@toc@l
	mfvsrwz 23,31
	li 29,0
	mr 17,27
.L66:
	addis 22,2,.LANCHOR1+-4@toc@ha
	addi 22,22,.LANCHOR1-4@toc@l
	addis 21,2,.LANCHOR1+1208@toc@ha
	addi 21,21,.LANCHOR1+1208@toc@l
	addis 30,2,.LANCHOR1+2420@toc@ha
	addi 30,30,.LANCHOR1+2420@toc@l
	addis 31,2,.LANCHOR1+3632@toc@ha
	addi 31,31,.LANCHOR1+3632@toc@l
	mr 18,21
	mr 19,31
	mr 20,30
.L67:
	bl random_word
	stwu 3,4(22)
	bl random_word
	stwu 3,4(21)
	bl random_word
	stwu 3,4(20)
	stwu 3,4(19)
	cmpld 0,22,18
	bne 0,.L67
	ld 12,8(27)
	lbzu 4,1(28)
	ld 3,16(27)
	mtctr 12
	bctrl
	ld 2,24(1)
	addis 9,2,.LANCHOR1+4844@toc@ha
	addi 9,9,.LANCHOR1+4844@toc@l
	subf 9,31,9
	addi 9,9,-4
	srdi 9,9,2
	addi 9,9,1
	mtctr 9
.L68:
	lwzu 10,4(31)
	lwzu 9,4(30)
	xor 9,10,9
	or 29,29,9
	slwi 9,23,5
	subf 9,23,9
	add 23,10,9
	bdnz .L68
	cmpld 0,28,26
	bne 0,.L66
	ld 3,0(17)
	bl print
	addis 3,2,.LC4@toc@ha
	addi 3,3,.LC4@toc@l
	cmpwi 0,29,0
	beq 0,.L70
	addis 3,2,.LC3@toc@ha
	addi 3,3,.LC3@toc@l
	b .L70
.L80:
	addis 3,2,.LC6@toc@ha
	addi 3,3,.LC6@toc@l
	cmpwi 0,25,0
	beq 0,.L72
	addis 3,2,.LC5@toc@ha
	addi 3,3,.LC5@toc@l
.L72:
	bl print
	extsw 3,25
	addi 1,1,160
	ld 0,16(1)
	mtlr 0
	ld 17,-128(1)
	ld 18,-120(1)
	ld 19,-112(1)
	ld 20,-104(1)
	ld 21,-96(1)
	ld 22,-88(1)
	ld 23,-80(1)
	ld 24,-72(1)
	ld 25,-64(1)
	ld 26,-56(1)
	ld 27,-48(1)
	ld 28,-40(1)
	ld 29,-32(1)
	ld 30,-24(1)
	ld 31,-16(1)
	lfd 31,-8(1)
	blr
	.long 0
	.byte 0,0,2,1,129,15,0,0
	.size	main,.-main
	.section	.rodata.str1.8
	.align 3
.LC9:
	.string	"add_i32"
	.align 3
.LC10:
	.string	"scale_q15"
	.align 3
.LC11:
	.string	"relu_i8"
	.align 3
.LC12:
	.string	"axpy_f32"
	.align 3
.LC13:
	.string	"dot_q15"
	.align 3
.LC14:
	.string	"sum_u8"
	.align 3
.LC15:
	.string	"peak_i32"
	.align 3
.LC16:
	.string	"fir_q15"
	.align 3
.LC17:
	.string	"add_i32_hand"
	.align 3
.LC18:
	.string	"sum_u8_hand"
	.section	.rodata.cst4,"aM",@progbits,4
	.align 2
.LC0:
	.long	1050253722
	.section	.rodata
	.align 3
	.set	.LANCHOR3,. + 0
	.type	sizes, @object
	.size	sizes, 22
sizes:
	.string	""
	.ascii	"\001\002\003\004\005\007\b\t\017\020\021\037 !?@A\177\200\201"
	.ascii	"\372"
	.section	".data"
	.align 2
	.set	.LANCHOR0,. + 0
	.type	seed, @object
	.size	seed, 4
seed:
	.long	1
	.section	".bss"
	.align 3
	.set	.LANCHOR1,. + 0
	.type	a, @object
	.size	a, 1212
a:
	.zero	1212
	.type	b, @object
	.size	b, 1212
b:
	.zero	1212
	.type	expected, @object
	.size	expected, 1212
expected:
	.zero	1212
	.type	out, @object
	.size	out, 1212
out:
	.zero	1212
	.type	ticks, @object
	.size	ticks, 8
ticks:
	.zero	8
	.section	.data.rel.ro,"aw"
	.align 3
	.set	.LANCHOR2,. + 0
	.type	tests, @object
	.size	tests, 240
tests:
	.quad	.LC9
	.quad	check_add
	.quad	add_i32
	.quad	.LC10
	.quad	check_scale
	.quad	scale_q15
	.quad	.LC11
	.quad	check_relu
	.quad	relu_i8
	.quad	.LC12
	.quad	check_axpy
	.quad	axpy_f32
	.quad	.LC13
	.quad	check_dot
	.quad	dot_q15
	.quad	.LC14
	.quad	check_sum
	.quad	sum_u8
	.quad	.LC15
	.quad	check_peak
	.quad	peak_i32
	.quad	.LC16
	.quad	check_fir
	.quad	fir_q15
	.quad	.LC17
	.quad	check_add
	.quad	add_i32_hand
	.quad	.LC18
	.quad	check_sum
	.quad	sum_u8_hand
	.ident	"GCC: (Debian 12.2.0-14) 12.2.0"
	.gnu_attribute 4, 1
	.section	.note.GNU-stack,"",@progbits
