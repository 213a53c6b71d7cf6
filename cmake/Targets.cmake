# Compiler settings, and the functions that declare every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-Wno-sign-compare;-fno-math-errno>")
add_link_options(LINKER:--as-needed)
include_directories(${PROJECT_SOURCE_DIR})

find_package(Threads REQUIRED)
# The kernels build without these two on a bare GPU host.
find_package(hwy CONFIG QUIET)
find_package(TBB CONFIG QUIET)

if(FLUXSCOPE_CUDA)
  # Machine code for Turing, Ampere and Hopper; the PTX serves every later card.
  set(CMAKE_CUDA_ARCHITECTURES 75 80-real 90 CACHE STRING "CUDA architectures")
  set(CMAKE_CUDA_STANDARD 20)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
endif()

# The sources in the given folders, so that adding a file needs no other edit.
function(fluxscope_sources result)
  set(patterns ${ARGN})
  list(TRANSFORM patterns APPEND /*.cpp OUTPUT_VARIABLE all)
  list(TRANSFORM patterns APPEND /*.h OUTPUT_VARIABLE headers)
  if(FLUXSCOPE_CUDA)
    list(TRANSFORM patterns APPEND /*.cu OUTPUT_VARIABLE cuda)
  endif()
  file(GLOB files CONFIGURE_DEPENDS ${all} ${headers} ${cuda})
  if(NOT hwy_FOUND)
    list(FILTER files EXCLUDE REGEX "_simd\\.cpp$")
  endif()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# fluxscope_library(NAME FOLDERS ... PUBLIC ... PRIVATE ...) declares the static library fluxscope_NAME.
function(fluxscope_library name)
  cmake_parse_arguments(ARG "" "" "FOLDERS;PUBLIC;PRIVATE" ${ARGN})
  fluxscope_sources(files ${ARG_FOLDERS})
  add_library(fluxscope_${name} STATIC ${files})
  set_target_properties(fluxscope_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(fluxscope_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()
