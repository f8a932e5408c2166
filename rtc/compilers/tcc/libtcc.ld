/* Marks the ends of libtcc's variables, so that sandbox.c can reset them. */
SECTIONS
{
    .data 0 : { libtcc_data = .; *(.data .data.rel .data.rel.local) libtcc_data_end = .; }
    .bss 0 : { libtcc_bss = .; *(.bss .bss.* COMMON) libtcc_bss_end = .; }
}
