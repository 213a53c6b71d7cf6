fluxscope_tests(fluxscope_cli fluxscope_test_support)
add_dependencies(cli_test fluxscope)
target_compile_definitions(cli_test PRIVATE
  FLUXSCOPE_PROGRAM="$<TARGET_FILE:fluxscope>" FLUXSCOPE_REFERENCE="${PROJECT_SOURCE_DIR}/docs/commands.md")
