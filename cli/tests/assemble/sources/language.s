/* What every target shares: data, expressions, symbols,
   sections, conditionals and macros. */
	.data
	.globl first, later
first:	.byte 1, -1, 'a, 'b', '\n', 0b101, 017, 0xFf, GIVEN
	.short 0x1234, -2 ; .hword 3 ; .2byte later - first
	.long 1 + 2 * 3, 1 | 2 + 4, 8 >> 1 << 2, -7 / 2, -7 % 4, ~5 & 0xff, !0, !7, 6 ^ 3, 4 ! 1
	.long 1 < 2, 2 <= 1, 1 == 1, 1 <> 1, 2 && 3, 0 || 0, 1 + (2 /* inside */ * 3), 10UL
	.long 1,,2,
	.quad -1 >> 4, 0x123456789abcdef0
	.octa 0x0102030405060708090a0b0c0d0e0f10, -2
	.float 1.5, -0.1, 3e10, 0f2.5
	.double 3.141592653589793, -1e-310
	.ascii "a;b#c@d", "\t\101\x41\\\""
	.asciz "one", "two"
	.string16 "wide"
	.uleb128 127; .uleb128 128
	.sleb128 -64; .sleb128 -65
	.balign 8, 0xaa
	.fill 3, 2, 0x1234
	.fill 1, 8, 0x11223344
	.space 5, 7
	.skip (later - last) * 2
	.p2align 4,,3
	.balign 2
	.p2alignw 3, 0xbeef
	.zero 100
	.org . + 3, 0x99
	. = . + 1
	.long first + 4, outside - 8, . - first, alias, "odd name"
last:	.byte 0
later:
"odd name":

	.set count, 1
	.long count, forward
	.set count, count + 1
	.equ forward, 40
	count = count * 10
	.long count
	.eqv twice, count * 2
	.set count, 3
	.long twice
	.set pointer, first
	.set pointer, pointer + 2
	.long pointer
	.set .L7, 3
	.long .L7, .L07
	.set .L7, later
	.set .L07, 5
	.long .L7
	.set alias, later + 1
	.globl alias
	.weak missing
	.weakref nickname, unseen
	.long missing, nickname

1:	.long 1f - 1b
1:	.long 1b - first, 10f - .
10:

	.if count == 3
	.byte 1
	.if 0
	.byte 'x, garbage (
	.elseif 1
	.byte 2
	.else
	.byte 3
	.endif
	.else
	.error "left out"
	.endif
	.ifdef first; .byte 4; .endif
	.ifndef nothing; .byte 5; .endif
	.ifc a b,a  b; .byte 6; .endif
	.ifc a b,ab; .error "two words"; .endif
	.ifc "a b","a  b"; .error "two strings"; .endif
	.ifnes "a", "b"; .byte 7; .endif
	.ifgt . - 1b; .byte 8; .endif

	.macro sum a:req, b=10, rest:vararg
	.byte \a + \b
	.ifb \rest
	.exitm
	.endif
	sum \rest
	.endm
	sum 1
	SUM 1 2
	sum b=4, a=3
	sum 1 + 1, (2 + 2), 5, 6, 7
	.macro outer name
	.macro \name\()_inner text
label_\name\()_\@: .asciz "\name: \text"
	.endm
	.endm
	outer made
	made_inner "with, comma"
	.purgem outer
	.set index, 0
	.rept 3
	.irp value, 1, 2 3
	.byte index * 16 + \value
	.endr
	.set index, index + 1
	.endr
	.irpc digit, 789
	.byte \digit
	.endr
	.altmacro
	.macro show value, text
	LOCAL here
here:	.byte value, . - here
	.ascii "text"
	.endm
	show %count + 4, <a b>
	show 1, <c>
	.noaltmacro
	.set INCLUDED, 0x52
	.include "part.inc"
	.incbin "part.inc", 1, 5

	.section .rodata.strings, "aMS", %progbits, 1
.Lstring: .string "merged"
	.pushsection .rodata.table, "a"
	.long .Lstring, .Lstring + 2
	.subsection 2
	.byte 22
	.subsection 1
	.byte 11
	.popsection
	.string "merged"
	.section .data.shared, "awG", %progbits, shared, comdat
	.weak shared
shared:	.long 9
	.size shared, . - shared
	.previous
	.section .init_array
	.dc.a first
	.comm common, 12, 8
	.lcomm private, 20
	.lcomm small, 1
	.local hidden
	.comm hidden, 4, 16
	.bss
zeros:	.space 3
	.long 0
	.struct 4
field:	.space 8
next:
	.data
	.long field, next, private, hidden, common
	.end
	not assembled
