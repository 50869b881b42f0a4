@ For Armv6-M and Armv8-M Baseline.
	.thumb
older:	mov r0, #1
	lsl r0, r1, #0
	add r0, #-1
	nop
	.syntax unified
	.global newer
	.thumb_func
newer:	ldr r0, =5
	ldr r1, =1000
	ldr r2, =#elsewhere
	subs r0, r1, #-2
	add sp, #-8
	movs r0, #:upper8_15:elsewhere
	adr r3, 1f
	beq older
	bl elsewhere
	mrs r0, primask
	dsb
	.align 4
1:	nop
