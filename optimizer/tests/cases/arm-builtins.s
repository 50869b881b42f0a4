@ cortex-m55 -O2
	.ident	"a compiler"
	.syntax	unified

@ The loop has the registers of the call.
	.type	copy, %function
copy:
	@ lathe-fact: function
	push {r4, lr}
	bl memcpy	@ lathe-fact: builtin r0 r1 r2
	pop {r4, pc}	@ lathe-fact: reads
	.size	copy, .-copy

@ The result is read, so another register walks.
	.type	fill, %function
fill:
	@ lathe-fact: function
	push {r4, lr}
	bl memset	@ lathe-fact: builtin r0 r1 r2
	pop {r4, pc}	@ lathe-fact: reads r0
	.size	fill, .-fill

@ The call stays for a destination that lies ahead of the source.
	.type	move, %function
move:
	@ lathe-fact: function
	push {r4, lr}
	bl memmove	@ lathe-fact: builtin r0 r1 r2
	pop {r4, pc}	@ lathe-fact: reads
	.size	move, .-move

@ The compiler has not said that it knows this callee.
	.type	freestanding, %function
freestanding:
	@ lathe-fact: function
	push {r4, lr}
	bl memcpy	@ lathe-fact: reads r0 r1 r2
	pop {r4, pc}	@ lathe-fact: reads
	.size	freestanding, .-freestanding
