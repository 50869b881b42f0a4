@ cortex-m55 -O2 --fast-math --ordinary-memory
	.syntax unified
	.thumb
	.text

@ MVE cannot divide, so that is done a lane at a time.
@ expect ratio: vectorized
	.global ratio
	.type ratio, %function
ratio:
	@ lathe: returns r0 r1 q0
	cmp r3, #0
	ble 9f
1:
	vldmia r1!, {s15}
	vldmia r2!, {s14}
	vadd.f32 s14, s14, s15
	vdiv.f32 s15, s15, s14
	vstmia r0!, {s15}
	subs r3, r3, #1
	bne 1b
9:
	bx lr
	.size ratio, . - ratio

@ Three taps do not fill a vector, but outputs do.
@ expect short_filter: the loop around it is vectorized instead
	.global short_filter
	.type short_filter, %function
short_filter:
	@ lathe: returns r0 r1 q0
	push {r4, r5, r6, r7, lr}
	cmp r3, #0
	ble 9f
1:
	mov r4, r1
	mov r5, r2
	movs r6, #0
	mov lr, #3
	dls lr, lr
2:
	ldrsh r7, [r4], #2
	ldrsh ip, [r5], #2
	mla r6, r7, ip, r6
	le lr, 2b
	str r6, [r0], #4
	adds r1, r1, #2
	subs r3, r3, #1
	bne 1b
9:
	pop {r4, r5, r6, r7, pc}
	.size short_filter, . - short_filter

@ The outer loop's count waits on the stack.
@ expect inside_hardware_loop: vectorized
	.global inside_hardware_loop
	.type inside_hardware_loop, %function
inside_hardware_loop:
	@ lathe: returns r0 r1 q0
	push {r4, r5, lr}
	dls lr, r3
1:
	movs r4, #100
2:
	ldrb r5, [r1], #1
	mvns r5, r5
	strb r5, [r0], #1
	subs r4, r4, #1
	bne 2b
	le lr, 1b
	pop {r4, r5, pc}
	.size inside_hardware_loop, . - inside_hardware_loop
