# Start-up, calls and recovery from faults under Linux. WORD is the size of a register.
	.macro get register, offset, base
	.if WORD == 8
	ld \register, \offset(\base)
	.else
	lwz \register, \offset(\base)
	.endif
	.endm
	.macro put register, offset, base
	.if WORD == 8
	std \register, \offset(\base)
	.else
	stw \register, \offset(\base)
	.endif
	.endm
	.macro address register, symbol
	lis \register, \symbol@ha
	addi \register, \register, \symbol@l
	.endm
	.macro kept general, float, vector, base, start
	.irp n, 14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	\general \n, \start+(\n-14)*WORD, \base
	\float \n, \start+144+(\n-14)*8(\base)
	.endr
	.if WORD == 8
	.irp n, 52,53,54,55,56,57,58,59,60,61,62,63
	\vector \n, \start+288+(\n-52)*16(\base)
	.endr
	.endif
	.endm

	.if WORD == 8
	.abiversion 2
	.endif
	.global _start, system_call, invoke, recover
_start:
	.if WORD == 8
	bcl 20, 31, 1f
1:	mflr 2
	addis 2, 2, .TOC.-1b@ha
	addi 2, 2, .TOC.-1b@l
	.endif
	# The functions get the first stack, so that one that overruns its frame does not reach the harness's.
	address 11, frame
	addi 1, 1, -512
	put 1, 16, 11
	addi 1, 11, -128
	bl compare_all
	nop
	li 3, 0
	li 7, 1
system_call:
	mr 0, 7
	sc
	blr

invoke:
	addi 1, 1, -640
	kept put, stfd, stxv, 1, 128
	mflr 0
	put 0, 608, 1
	mfcr 0
	put 0, 616, 1
	put 2, 624, 1
	address 11, frame
	put 1, 0, 11
	put 4, 8, 11
	get 1, 16, 11
	mr 12, 3
	mtctr 3
	address 11, noise
	kept get, lfd, lxv, 11, 0
	mr 11, 4
	lfs 1, 0(11)
	.irp n, 3,4,5,6,7,8
	get \n, 16+(\n-3)*WORD, 11
	.endr
	# What is left in scratch registers must not lead into the harness, nor differ between calls.
	lwz 0, 0(12)
	srwi 0, 0, 16
	cmpwi 0, 0x3c4c		# Only `addis 2, 12` needs the function's address.
	beq 1f
	not 12, 15
1:	mtcr 14
	.irp n, 0,9,10,11
	not \n, 14
	.endr
	.irp n, 0,2,3,4,5,6,7,8,9,10,11,12,13
	fmr \n, 1
	.endr
	bctrl
	address 11, frame
	get 11, 8, 11
	stfd 1, 8(11)
	put 3, 16+6*WORD, 11
	put 4, 16+7*WORD, 11
	kept put, stfd, stxv, 11, 32+8*WORD
	put 1, 16+8*WORD, 11
	mfcr 0
	rlwinm 0, 0, 0, 8, 19
	put 0, 24+8*WORD, 11
	li 3, 0
	b leave
recover:
	li 3, 1
leave:
	address 11, frame
	get 1, 0, 11
	kept get, lfd, lxv, 1, 128
	get 0, 608, 1
	mtlr 0
	get 0, 616, 1
	mtcr 0
	get 2, 624, 1
	addi 1, 1, 640
	blr

	.bss
	.balign 16
	.zero 16384
frame:	.zero 24
