	.byte 0x51, INCLUDED
