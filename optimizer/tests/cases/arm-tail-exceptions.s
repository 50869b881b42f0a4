@ cortex-m55 --ordinary-memory
	.syntax unified
	.thumb

@ Since the file reads the flags, those of idle lanes are kept too.
	.type flags, %function
flags:
	vmrs r0, fpscr
	bx lr
	.size flags, . - flags

@ The lanes past the tail may overflow.
@ expect tail_raises: lanes past the tail reach FPSCR
	.global tail_raises
	.type tail_raises, %function
tail_raises:
	@ lathe: returns r0
	push {r4, lr}
	cmp r2, #0
	ble 9f
1:
	vctp.32 r2
	vldrw.32 q3, [r1], #16
	vadd.f32 q3, q3, q3
	vpst
	vstrwt.32 q3, [r0], #16
	subs r2, #4
	bgt 1b
9:
	movs r0, #0
	pop {r4, pc}
	.size tail_raises, . - tail_raises
