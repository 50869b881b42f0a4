	.syntax unified
	.global clear
	.type clear, %function
clear:
	movs r1, #0
	movs r2, #100
1:	str r1, [r0], #4
	subs r2, #1
	bne 1b
	bx lr
	.size clear, . - clear

	.type find, %function
find:
1:	ldr r1, [r0], #4
	cmp r1, #0
	bne 1b
	bx lr
	.size find, . - find
