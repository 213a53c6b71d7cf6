cmake_minimum_required(VERSION 3.25)
project(Fluxscope VERSION 0.1.0 LANGUAGES C CXX)

option(FLUXSCOPE_KERNELS_ONLY "Build only the kernels, their GPU check and their benchmark" OFF)
option(FLUXSCOPE_CUDA "Build the CUDA back end" ON)

include(cmake/Targets.cmake)
enable_testing()

add_subdirectory(data/device)
add_subdirectory(analysis/kernels)
add_subdirectory(render/kernels)
add_subdirectory(tests/gpu)

if(NOT FLUXSCOPE_KERNELS_ONLY)
  include(cmake/Dependencies.cmake)
  add_subdirectory(data)
  add_subdirectory(analysis)
  add_subdirectory(resources)
  add_subdirectory(render)
  add_subdirectory(app)
  add_subdirectory(tests)
endif()
