@ cortex-m55
@ Generated functions, shrunk for as long as a rule of the named place still decided what became of them.
	.syntax unified
	.thumb
	.text

@ target/arm/mod.rs, `hardware_loops`
	.p2align 2
	.global arm_1
	.type arm_1, %function
arm_1:
	.arch armv8-m.main
1:
	str r3, [r0], #4
	bne 1b
	bx lr
	.size arm_1, . - arm_1
