@ cortex-m55
@ Generated functions, shrunk for as long as a rule of the named place still decided what became of them.
	.syntax unified
	.thumb
	.text

@ target/arm/mod.rs, `saturate`
	.p2align 2
	.global arm_1
	.type arm_1, %function
arm_1:
	cmp r4, #0
	it lt
	movlt r4, #0
	cmp r4, #127
	it gt
	movgt r4, #127
	str r4, [r0]
	vstrw.32 q1, [r0], #16
	subs r3, #1
	mrs r4, apsr
	bx lr
	.size arm_1, . - arm_1
