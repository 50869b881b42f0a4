@ cortex-m55 -O2 --ordinary-memory
	.syntax unified
	.thumb
	.section .vectors, "a"
	.word 0x20001000, boot, tick
	.text

@ The table names the entry and the handler.
	.global boot
	.type boot, %function
boot:
	bl early
	ldr r0, =enable
	blx r0
	bl late
1:
	b 1b
	.ltorg
	.size boot, . - boot

	.global enable
	.type enable, %function
enable:
	ldr r0, =0xe000ed88
	ldr r1, [r0]
	orr r1, r1, #0xf00000
	str r1, [r0]
	b just_after
	.ltorg
	.size enable, . - enable

@ expect early: from `boot` before the vector unit is on
	.global early
	.type early, %function
early:
	push {r4, lr}
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size early, . - early

@ expect just_after: vectorized
	.global just_after
	.type just_after, %function
just_after:
	push {r4, lr}
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size just_after, . - just_after

@ expect late: vectorized
	.global late
	.type late, %function
late:
	push {r4, lr}
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size late, . - late

@ expect tick: in the interrupt handler `tick`
	.global tick
	.type tick, %function
tick:
	push {r4, lr}
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
	bl from_tick	@ lathe-fact: reads
	pop {r4, pc}	@ lathe-fact: reads
	.size tick, . - tick

@ The processor saves the vector state.
@ expect from_tick: vectorized
	.global from_tick
	.type from_tick, %function
from_tick:
	push {r4, lr}
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size from_tick, . - from_tick

@ expect declared: in the interrupt handler `declared`
	.global declared
	.type declared, %function
declared:
	@ Stack Align: May be called with mis-aligned SP.
	push {r4, lr}
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size declared, . - declared

@ expect UART0_IRQHandler: in the interrupt handler
	.global UART0_IRQHandler
	.type UART0_IRQHandler, %function
UART0_IRQHandler:
	push {r4, lr}
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size UART0_IRQHandler, . - UART0_IRQHandler

@ Parts of names mean nothing.
@ expect preset_handler_gain: vectorized
	.global preset_handler_gain
	.type preset_handler_gain, %function
preset_handler_gain:
	push {r4, lr}
1:
	str r1, [r0], #4
	subs r2, #1
	bne 1b
	pop {r4, pc}	@ lathe-fact: reads
	.size preset_handler_gain, . - preset_handler_gain
