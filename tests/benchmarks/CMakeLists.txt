# Our side of each row of `./run bench`; bench.py runs these programs beside the peers.
file(GLOB files CONFIGURE_DEPENDS *_benchmark.cpp)
foreach(file ${files})
  get_filename_component(name ${file} NAME_WE)
  add_executable(${name} ${file})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name} PRIVATE fluxscope_test_scenes)
endforeach()

target_link_libraries(advection_benchmark PRIVATE fluxscope_analysis)
target_link_libraries(window_benchmark PRIVATE fluxscope_render fluxscope_workspace)
target_link_libraries(streaming_benchmark PRIVATE fluxscope_render)
target_link_libraries(servers_benchmark PRIVATE fluxscope_test_rig)
target_link_libraries(engines_benchmark PRIVATE fluxscope_test_rig)
