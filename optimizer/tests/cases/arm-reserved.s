@ cortex-m55 --ordinary-memory
	.syntax unified
	.thumb
	.text
	@ lathe-fact: reserved r3 r12

@ LR waits in neither r3 nor r12.
@ expect keeps_reserved: made a hardware loop
	.global keeps_reserved
	.type keeps_reserved, %function
keeps_reserved:
	movs r2, #100
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
	bx lr	@ lathe-fact: reads r0 r1
	.size keeps_reserved, . - keeps_reserved

@ Each value of a reserved register is written.
@ expect counts_in_reserved: would not pay
	.global counts_in_reserved
	.type counts_in_reserved, %function
counts_in_reserved:
	push {r4, lr}
1:
	str r1, [r0], #4
	subs r12, #1
	bne 1b
	pop {r4, pc}
	.size counts_in_reserved, . - counts_in_reserved
