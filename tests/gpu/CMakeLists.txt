# What runs on a bare GPU host: it needs nothing but the kernels.

add_library(fluxscope_test_scenes STATIC scenes.cpp reference_marcher.cpp)
target_link_libraries(fluxscope_test_scenes PUBLIC fluxscope_render_kernels)

add_executable(gpu_check gpu_check.cpp)
target_link_libraries(gpu_check PRIVATE fluxscope_test_scenes)
add_test(NAME gpu/gpu_check COMMAND gpu_check)
set_tests_properties(gpu/gpu_check PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME gpu/gpu_check_on_cpu COMMAND gpu_check cpu)

add_executable(kernel_benchmark kernel_benchmark.cpp)
target_link_libraries(kernel_benchmark PRIVATE fluxscope_test_scenes)
