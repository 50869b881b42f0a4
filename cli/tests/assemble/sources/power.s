# What start-up code uses: Book E, hints in both encodings, operators, late constants and padding.
	.machine push
	.machine "e500mc"
	.globl _start
_start:	bcl 20,31,$+4
1:	mflr %r30
	addis 3,30,(data-1b)@ha
	addi 3,3,(data-1b)@l
	lis 4,data@h
	ori 4,4,data@l
	lwz 5,data@l+4(4)
	li 6,END-data
	rlwinm 6,6,LATE,0,31-LATE
	wrteei 0
	mtspr 63,3
	mtivor4 3
	tlbwe
	msync
	mbar
	dcbt 1,3,4
	beq+ 1b
	rfci
	.machine pop
	beq+ 1b
	bne- 2f
	beq+ ext
	bdnz- 1b
	ba 0x100
	.align 6
2:	blr
	.byte 1
	.align 4
	.data
data:	.word 1
	.short data@ha
	.long data,ext-.
	.llong 5
END:
	.lcomm buf,64,16
	.section .sdata
	.long 1
LATE=3
