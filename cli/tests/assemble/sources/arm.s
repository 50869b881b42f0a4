	.syntax unified
	.thumb
	.eabi_attribute Tag_ABI_align_preserved, 1
	.eabi_attribute Tag_conformance, "2.09"
total	.req r4
	.text
	.global entry, shown
	.thumb_func
entry:	.fnstart
	.cfi_startproc
	.save {r4-r7, lr}
	push {r4-r7, lr}
	.cfi_adjust_cfa_offset 20
	.cfi_rel_offset lr, 16
	.vsave {d8-d9}
	vpush {d8-d9}
	.cfi_offset d8, -36
	.pad #1024
	sub sp, #1024
	ldr total, =0x12345678
	ldr r1, =0x12345678
	ldr r2, =255
	ldr r8, =outside + 4
	ldr r3, =helper
	vldr s0, =0x3f800001
	adr r0, helper
	adr r1, table
	movw r0, #:lower16:table
	movt r0, #:upper16:table
	movw r0, #:lower16:(outside - (2f + 4))
2:	add r0, pc
	movs r0, #table_end - table
	ldr r0, [r1, #later]
	cbz r0, 1f
	bl helper
	bl shown
	b shown
	b helper
	beq outside
	bl elsewhere
1:	tbh [pc, r0, lsl #1]
3:	.hword (1b - entry) / 2, (helper - 3b) / 2
	.inst.n 0xbf00
	.inst 0xf3af8000
	.inst 0xdeff
	b .
	.ltorg
	.cfi_endproc
	.fnend
	.unreq total
	.equ later, 8

	.type helper, %function
helper:	.fnstart
	.save {r0, r4, r9}
	.setfp r7, sp, #4
	.pad #8
	ldr r0, =table
	bx lr
	.personality handler
	.handlerdata
	.word 5
	.fnend
	.thumb_set nickname, helper
	.thumb_func
shown:	.fnstart
	.cantunwind
	bx lr
	.fnend
	.byte 1
	.p2align 4
table:	.word entry, helper, nickname, shown(target1), outside - .
table_end:
	.uleb128 table - entry, (table - entry) * 200
	.sleb128 entry - table
	.align 0
	nop

	.section .text.other, "ax"
	.type elsewhere, %function
elsewhere: .fnstart
	.save {r4, lr}
	.pad #264
	b entry
	.fnend
