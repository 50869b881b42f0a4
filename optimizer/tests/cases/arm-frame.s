@ cortex-m55 --no-frame-growth --ordinary-memory
	.syntax unified
	.thumb
	.text

@ Only the stack could take LR.
@ expect crowded: saving lr would grow the frame
	.global crowded
	.type crowded, %function
crowded:
	@ lathe: live r2 r3 r12
	add r2, r0, #400
1:
	str r2, [r0], #4
	cmp r0, r2
	bne 1b
	bx lr
	.size crowded, . - crowded
