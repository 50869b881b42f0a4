@ cortex-m55 -O2 --ordinary-memory --fast-math
	.syntax unified
	.thumb
	.text

@ Each row has a vector of partial sums.
@ expect float_rows: the loop around it is vectorized instead
	.global float_rows
	.type float_rows, %function
float_rows:
	@ lathe: returns r0
	push {r4-r10, lr}
	cmp r3, #0
	ble 9f
1:
	mov r4, r2
	movs r5, #16
	movs r6, #0
	vmov s0, r6
2:
	vldmia r1!, {s1}
	vldmia r4!, {s2}
	vfma.f32 s0, s1, s2
	subs r5, #1
	bne 2b
	vstmia r0!, {s0}
	subs r3, #1
	bne 1b
9:
	pop {r4-r10, pc}
	.size float_rows, . - float_rows

@ The loads of a trip are made between the arithmetic of the one before.
@ expect pipelined: vectorized
	.global pipelined
	.type pipelined, %function
pipelined:
	@ lathe: returns r0
	push {r4-r10, lr}
	cmp r3, #0
	ble 9f
	movw r3, #1001
1:
	vldmia r1!, {s1}
	vldmia r2!, {s2}
	vmul.f32 s1, s1, s2
	vadd.f32 s1, s1, s2
	vstmia r0!, {s1}
	subs r3, #1
	bne 1b
9:
	pop {r4-r10, pc}
	.size pipelined, . - pipelined

@ expect too_short: vectorized
	.global too_short
	.type too_short, %function
too_short:
	@ lathe: returns r0
	push {r4-r10, lr}
	cmp r3, #0
	ble 9f
	movs r3, #33
1:
	vldmia r1!, {s1}
	vldmia r2!, {s2}
	vmul.f32 s1, s1, s2
	vadd.f32 s1, s1, s2
	vstmia r0!, {s1}
	subs r3, #1
	bne 1b
9:
	pop {r4-r10, pc}
	.size too_short, . - too_short
