	.globl start, nearby
	.text
start:	.cfi_startproc
	addi sp, sp, -16
	.cfi_def_cfa_offset 16
	call nearby
	sw ra, (sp)
	.cfi_offset ra, -4
	call t0, outside
	call outside@plt
	jump nearby, t2
	la a0, datum
	lla a1, s1
	lw a2, datum + 4
	sh a2, datum, t0
	flw fa0, datum, t1
	fsd fa0, datum, t1
	lui a0, %hi(datum)
	sw a1, %lo(datum)(a0)
	lui a0, %hi(fixed)
	addi a0, a0, %lo(fixed)
1:	auipc a0, %pcrel_hi(datum)
	lbu a0, %pcrel_lo(1b)(a0)
	lui a0, %tprel_hi(thread)
	add a0, a0, tp, %tprel_add(thread)
	lw a0, %tprel_lo(thread)(a0)
	la.tls.ie a0, thread
	.option push
	.option pic
	la a0, datum
	.option norvc
	.option norelax
	call nearby
	addi a0, a0, 1
	.option pop
	.cfi_remember_state
	.p2align 4
	li a0, 0x12345678
	sext.b a0, a1
	zext.h a0, a0
	beqz a0, far
	bltu a0, a1, far
	bnez a0, outside
	bgt a0, a1, 1b
	j far
	jal nearby
	.cfi_restore_state
	.insn r OP, 0, 0, a0, a1, a2
	.insn r4 0x43, 7, 0, fa0, fa1, fa2, fa3
	.insn i LOAD, 2, a0, 4(a1)
	.insn s STORE, 2, a0, -4(a1)
	.insn u LUI, a0, 0xfffff
	.insn j JAL, ra, nearby
	.insn 4, 0x13
	csrr a0, mhartid
	vsetvli t0, a0, e32, m2, ta, mu
	vle32.v v2, (a0), v0.t
	.option push
	.option arch, +zba
	sh1add a0, a1, a2
	.option pop
nearby:	tail outside
	.skip 5000
far:	ret
	.cfi_endproc
	.size start, . - start
	.equ fixed, 0x12345fff

	.data
datum:	.word far - start, outside - ., nearby
s1:	.half nearby - start
	.byte 1b - start
	.dword far - nearby
	.section .tdata, "awT"
thread:	.word 1

	.text
	.cfi_startproc
	.cfi_offset mepc, -4
	.if a0 != a1
	lw a0, %lo(elsewhere)+4(a1)
	.endif
	csrr a0, textra32
	.cfi_endproc
