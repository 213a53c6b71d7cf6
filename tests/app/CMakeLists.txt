add_library(fluxscope_test_app INTERFACE)
target_link_libraries(fluxscope_test_app INTERFACE fluxscope_window fluxscope_test_support fluxscope_test_rig)
target_compile_definitions(fluxscope_test_app INTERFACE
  FLUXSCOPE_TOOLS="${CMAKE_PREFIX_PATH}/bin" FLUXSCOPE_GALLERY="${PROJECT_SOURCE_DIR}/docs/gallery")
add_dependencies(fluxscope_test_app application)
fluxscope_tests(fluxscope_test_app)
# They move the one pointer of the display.
set_tests_properties(app/window_test app/panels_test app/remote_window_test app/figure_window_test
  PROPERTIES RESOURCE_LOCK display)
