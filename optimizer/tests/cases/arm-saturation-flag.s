@ cortex-m55 --ordinary-memory
	.syntax unified
	.thumb
	.text

@ The file reads the Q flag, which `ssat` would raise.
	.global clamps
	.type clamps, %function
clamps:
	vstrw.32 q0, [r0]
	cmn r3, #128
	it lt
	mvnlt r3, #127
	cmp r3, #127
	it ge
	movge r3, #127
	strb r3, [r0]
	mrs r0, apsr
	bx lr
	.size clamps, . - clamps
