	.wrod 1			@ 2 unknown directive `.wrod`
	.word 1 +		@ 11 expected an expression
	.word (1		@ 10 expected `)`
	.word 1 2		@ 10 expected the end of the statement, found `2`
	.word 1 / 0		@ 13 division by zero
	.word 09		@ 8 `09` is not an integer
	.word 7b		@ 8 no label `7:` comes before `7b`
	.word 8f		@ 2 `8f` is not defined
	.word a * 2		@ 2 `a` is not defined in this file
	.word a(nonsense)	@ 9 unexpected `(nonsense)`
	.float 1e99		@ 9 `1e99` is not a float of 32 bits
	.rept later; .endr	@ 8 `later` is not a constant at this point
	.balign 3		@ 11 the alignment 3 is not a power of two
	.include "absent.s"	@ 11 cannot read absent.s: no such file here, beside the source or in any -I directory
	.endif			@ 8 there is no `.if` for this to end
	.endm			@ 2 there is no `.macro` for this to end
	.cfi_offset 4, -4	@ 2 there is no `.cfi_startproc` before this
	.save {r4}		@ 2 there is no `.fnstart` before this
	.save {r7-r4}		@ 14 a range of registers must rise
	.cfi_val_offset 4, -6	@ 23 the offset -6 is not a multiple of 4
	.loc 3 1		@ 8 no `.file` has the number 3
	.arm			@ 2 M-profile processors have only Thumb instructions
	.error "on purpose"	@ 2 on purpose
twice:	nop
twice:	nop			@ 1 `twice` is already defined
	.macro load register:req
	ldr \register, [r0, #4]
	.endm
	load			@ 6 macro `load` needs a value for `register`
	load r0, r1		@ 7 too many arguments for macro `load`
	load q9			@ 2 expected a general register (in macro `load`, at errors.s:27)
	cbz r0, twice		@ 2 the distance -8 is out of this instruction's range, 0 to 126
	vldr s0, later		@ 2 this instruction cannot reach `later` in another section
	.org 2			@ 2 this would move back from offset 0x16 to 0x2
	.byte (later - base) * 99	@ 2 the value 396 does not fit 8 bits
	.set loop, loop + 1	@ 2 the value depends on itself, or passes the limit of 2000 definitions
	.bss
base:	.word 1			@ 7 section `.bss` has no contents, so it can hold only zeros
later:	.if 1			@ 8 this `.if` has no `.endif`
