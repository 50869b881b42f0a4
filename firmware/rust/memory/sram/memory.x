/* For code that is larger than the 512 KiB of ITCM. */
MEMORY {
    ITCM : ORIGIN = 0x00000000, LENGTH = 512K
    FLASH : ORIGIN = 0x01000000, LENGTH = 2M
    RAM : ORIGIN = 0x20000000, LENGTH = 512K
}

/* The processor starts from these two words. cortex-m-rt then points it at the whole vector table. */
SECTIONS {
    .boot : { LONG(_stack_start) LONG(Reset | 1) } > ITCM
}
