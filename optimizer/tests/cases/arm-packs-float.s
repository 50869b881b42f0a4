@ cortex-m55 -O2 --ordinary-memory --fast-math --print-after pack
	.syntax unified
	.thumb

@ A float is spread over the lanes.
@ expect scale: 1 x 4 stores: packed
	.global scale
	.type scale, %function
scale:
	@ lathe-fact: function
	.irp i, 0, 4, 8, 12
	vldr s1, [r0, #\i]
	vmul.f32 s1, s1, s0
	vstr s1, [r0, #\i]
	.endr
	bx lr	@ lathe-fact: reads
	.size scale, . - scale

@ Two complex products.
@ expect multiply: 1 x 4 stores: packed
	.global multiply
	.type multiply, %function
multiply:
	@ lathe-fact: function
	.irp i, 0, 8
	vldr s0, [r0, #\i]
	vldr s1, [r0, #\i + 4]
	vldr s2, [r0, #\i + 16]
	vldr s3, [r0, #\i + 20]
	vmul.f32 s4, s0, s2
	vfms.f32 s4, s1, s3
	vmul.f32 s5, s0, s3
	vfma.f32 s5, s1, s2
	vstr s4, [r0, #\i]
	vstr s5, [r0, #\i + 4]
	.endr
	bx lr	@ lathe-fact: reads
	.size multiply, . - multiply

@ It takes away i times a complex number.
@ expect turn: 1 x 4 stores: packed
	.global turn
	.type turn, %function
turn:
	@ lathe-fact: function
	.irp i, 0, 8
	vldr s0, [r0, #\i]
	vldr s1, [r0, #\i + 4]
	vldr s2, [r0, #\i + 16]
	vldr s3, [r0, #\i + 20]
	vadd.f32 s0, s0, s3
	vsub.f32 s1, s1, s2
	vstr s0, [r0, #\i]
	vstr s1, [r0, #\i + 4]
	.endr
	bx lr	@ lathe-fact: reads
	.size turn, . - turn

@ The two products of an imaginary part may be the same,
@ expect square: 1 x 4 stores: packed
	.global square
	.type square, %function
square:
	@ lathe-fact: function
	.irp i, 0, 8
	vldr s0, [r0, #\i]
	vldr s1, [r0, #\i + 4]
	vmul.f32 s4, s0, s0
	vfms.f32 s4, s1, s1
	vmul.f32 s5, s0, s1
	vfma.f32 s5, s1, s0
	vstr s4, [r0, #\i]
	vstr s5, [r0, #\i + 4]
	.endr
	bx lr	@ lathe-fact: reads
	.size square, . - square

@ but then both must be added.
@ expect no_square: not packed
	.global no_square
	.type no_square, %function
no_square:
	@ lathe-fact: function
	.irp i, 0, 8
	vldr s0, [r0, #\i]
	vldr s1, [r0, #\i + 4]
	vmul.f32 s4, s0, s0
	vfms.f32 s4, s1, s1
	vmul.f32 s5, s0, s1
	vfms.f32 s5, s1, s0
	vstr s4, [r0, #\i]
	vstr s5, [r0, #\i + 4]
	.endr
	bx lr	@ lathe-fact: reads
	.size no_square, . - no_square
