fluxscope_tests(fluxscope_window fluxscope_test_support)
add_dependencies(workspace_test application)
add_dependencies(window_test application)
add_dependencies(panels_test application)
add_dependencies(remote_window_test application)
target_link_libraries(remote_window_test PRIVATE fluxscope_test_rig)
# They move the one pointer of the display.
set_tests_properties(app/window_test app/panels_test app/remote_window_test PROPERTIES RESOURCE_LOCK display)
