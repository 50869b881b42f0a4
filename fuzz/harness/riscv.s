# Start-up, calls and recovery from faults under Linux. WORD is the size of a register.
	.macro get register, offset, base
	.if WORD == 8
	ld \register, \offset(\base)
	.else
	lw \register, \offset(\base)
	.endif
	.endm
	.macro put register, offset, base
	.if WORD == 8
	sd \register, \offset(\base)
	.else
	sw \register, \offset(\base)
	.endif
	.endm
	.macro kept general, float, base, start
	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11
	\general s\n, \start+\n*8, \base
	\float fs\n, \start+96+\n*8(\base)
	.endr
	.endm

	.global _start, system_call, invoke, recover
_start:
	.option push
	.option norelax
	lla gp, __global_pointer$
	.option pop
	# The functions get the first stack, so that one that overruns its frame does not reach the harness's.
	lla t0, frame
	put sp, 16, t0
	mv sp, t0
	call compare_all
	li a0, 0
	li a4, 93
system_call:
	mv a7, a4
	ecall
	ret

invoke:
	addi sp, sp, -208
	kept put, fsd, sp, 0
	put ra, 192, sp
	lla t0, frame
	put sp, 0, t0
	put a1, 8, t0
	get sp, 16, t0
	mv ra, a0
	mv t2, a1
	lla t0, noise
	kept get, fld, t0, 0
	.irp n, 0,8,16,24
	vl8re8.v v\n, (t0)
	.endr
	li t0, -1		# No configuration is valid at a function's entry.
	vsetvl t0, zero, t0
	flw fa0, 0(t2)
	.irp n, 0,1,2,3,4,5
	get a\n, 16+\n*WORD, t2
	.endr
	# What is left in scratch registers must not lead into the harness, nor differ between calls.
	.irp register, t0,t1,t2,t3,t4,t5,t6,a6,a7
	not \register, s1
	.endr
	.irp register, ft0,ft1,ft2,ft3,ft4,ft5,ft6,ft7,ft8,ft9,ft10,ft11,fa1,fa2,fa3,fa4,fa5,fa6,fa7
	fmv.s \register, fa0
	.endr
	jalr ra
	lla t0, frame
	get t2, 8, t0
	fsd fa0, 8(t2)
	put a0, 16+6*WORD, t2
	put a1, 16+7*WORD, t2
	kept put, fsd, t2, 16+8*WORD
	put sp, 208+8*WORD, t2
	li a0, 0
	j leave
recover:
	li a0, 1
leave:
	lla t0, frame
	get sp, 0, t0
	kept get, fld, sp, 0
	get ra, 192, sp
	addi sp, sp, 208
	ret

	.bss
	.balign 16
	.zero 16384
frame:	.zero 24
