@ Kernels written in assembly, with ordinary loops that Lathe turns into tail-predicated ones.

	.syntax unified
	.text

	.global add_i32_hand
	.type add_i32_hand, %function
add_i32_hand:
	cmp r3, #0
	ble 2f
1:	vctp.32 r3
	vpstttt
	vldrwt.u32 q0, [r1], #16
	vldrwt.u32 q1, [r2], #16
	vaddt.i32 q0, q0, q1
	vstrwt.32 q0, [r0], #16
	subs r3, #4
	bgt 1b
2:	bx lr
	.size add_i32_hand, . - add_i32_hand

	.global sum_u8_hand
	.type sum_u8_hand, %function
sum_u8_hand:
	movs r2, #0
	cmp r1, #0
	ble 2f
1:	vctp.8 r1
	vpstt
	vldrbt.u8 q0, [r0], #16
	vaddvat.u8 r2, q0
	subs r1, #16
	bgt 1b
2:	mov r0, r2
	bx lr
	.size sum_u8_hand, . - sum_u8_hand
