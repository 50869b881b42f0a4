@ Without `.syntax unified`, most arithmetic sets the flags.
start:	mov r0, #1
	mov r1, r0
	mov r8, r0
	add r0, r1
	add r0, r8
	add r0, r1, #2
	add sp, #8
	add r0, sp, #8
	sub r2, #200
	lsl r0, r1, #3
	neg r0, r1
	mul r0, r1
	bic r0, r1
	cmp r0, #1
	ldr r0, [r1, #4]
	bne start
	bl start
	b later
	beq later
	.section .text.later, "ax"
	.thumb_func
later:	bx lr
