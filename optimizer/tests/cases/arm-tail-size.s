@ cortex-m55 -O2 --ordinary-memory
	.syntax unified
	.thumb
	.text

	.global clear_status
	.type clear_status, %function
clear_status:
	mov r0, #0
	vmsr fpscr, r0
	bx lr
	.size clear_status, . - clear_status
@ expect warning: LTPSIZE

@ expect later: LTPSIZE
	.global later
	.type later, %function
later:
	push {r4, lr}
1:
	ldr r3, [r1], #4
	str r3, [r0], #4
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size later, . - later
