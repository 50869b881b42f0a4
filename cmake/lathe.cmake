# A CMake toolchain file that builds with GCC, and assembles and links with Lathe.
#
#   cmake -B build --toolchain cmake/lathe.cmake -DLATHE_TARGET=cortex-m55
#
# LATHE_TARGET   cortex-m55, rv64gcv, rv32gcv, power9 or ppc32
# LATHE_LEVEL    0, 1 (the default) or 2
# LATHE_PROGRAM  the program, if it is not on PATH

set(LATHE_LEVEL 1 CACHE STRING "Lathe's optimization level")
find_program(LATHE_PROGRAM lathe REQUIRED)
set(LATHE_SHIMS "${CMAKE_BINARY_DIR}/lathe-shims" CACHE PATH "Where the compiler finds Lathe as `as` and `ld`")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LATHE_TARGET LATHE_LEVEL LATHE_PROGRAM LATHE_SHIMS)

set(CMAKE_SYSTEM_NAME Generic)
if(LATHE_TARGET STREQUAL "cortex-m55")
  set(CMAKE_SYSTEM_PROCESSOR arm)
  set(lathe_triple arm-none-eabi)
  set(lathe_flags "-mcpu=cortex-m55 -mfloat-abi=hard")
elseif(LATHE_TARGET MATCHES "^rv(32|64)gcv$")
  set(CMAKE_SYSTEM_PROCESSOR riscv${CMAKE_MATCH_1})
  set(lathe_triple riscv64-unknown-elf)
  # GCC 12 has no libraries for V and emits none of it, so only the assembler is told.
  set(lathe_flags "-march=rv${CMAKE_MATCH_1}gc -mcmodel=medany -Wa,-march=${LATHE_TARGET}")
  if(LATHE_TARGET STREQUAL "rv32gcv")
    string(APPEND lathe_flags " -mabi=ilp32d")
  else()
    string(APPEND lathe_flags " -mabi=lp64d")
  endif()
elseif(LATHE_TARGET STREQUAL "power9")
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ppc64le)
  set(lathe_triple powerpc64le-linux-gnu)
  set(lathe_flags "-mcpu=power9")
elseif(LATHE_TARGET STREQUAL "ppc32")
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ppc)
  set(lathe_triple powerpc-linux-gnu)
  set(lathe_flags "")
else()
  message(FATAL_ERROR "Set LATHE_TARGET to cortex-m55, rv64gcv, rv32gcv, power9 or ppc32")
endif()

execute_process(COMMAND "${LATHE_PROGRAM}" shims "${LATHE_SHIMS}" COMMAND_ERROR_IS_FATAL ANY)

set(CMAKE_C_COMPILER ${lathe_triple}-gcc CACHE STRING "The C compiler")
set(CMAKE_CXX_COMPILER ${lathe_triple}-g++ CACHE STRING "The C++ compiler")
foreach(language C CXX ASM)
  set(CMAKE_${language}_FLAGS_INIT "${lathe_flags} -B \"${LATHE_SHIMS}\" -Wa,-O${LATHE_LEVEL}")
endforeach()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
else()
  # Firmware links only with the project's own script and start-up code.
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
endif()
