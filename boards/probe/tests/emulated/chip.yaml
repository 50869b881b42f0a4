# The an547 as a chip whose ITCM is flash, and the virt machines as chips with RAM alone.
# The test puts in the algorithm's code.
name: Emulated
variants:
  - name: emulated-an547
    cores:
      - { name: main, type: armv8m, core_access_options: !Arm { ap: !v1 0 } }
    memory_map:
      - !Nvm { range: { start: 0, end: 0x80000 }, cores: [main], access: { boot: true } }
      - !Ram { range: { start: 0x20000000, end: 0x20080000 }, cores: [main] }
    flash_algorithms: [copy]
  - name: emulated-virt-rv32
    cores:
      - { name: main, type: riscv, core_access_options: !Riscv { hart_id: 0, mem_ap: !v1 0 } }
    memory_map:
      - !Ram { range: { start: 0x80000000, end: 0x88000000 }, cores: [main] }
  - name: emulated-virt-rv64
    cores:
      - { name: main, type: riscv64, core_access_options: !Riscv { hart_id: 0, mem_ap: !v1 0 } }
    memory_map:
      - !Ram { range: { start: 0x80000000, end: 0x88000000 }, cores: [main] }
flash_algorithms:
  - name: copy
    description: Fills and copies
    default: true
    instructions: CODE
    pc_erase_sector: 1
    pc_program_page: 5
    data_section_offset: 64
    flash_properties:
      address_range: { start: 0, end: 0x80000 }
      page_size: 0x400
      erased_byte_value: 0xff
      program_page_timeout: 20000
      erase_sector_timeout: 20000
      sectors: [{ size: 0x400, address: 0 }]
