fluxscope_library(test_rig FOLDERS rig PUBLIC fluxscope_data Qt6::Core PRIVATE imported::curl nlohmann_json::nlohmann_json)
target_compile_options(fluxscope_test_rig PRIVATE -O1)
target_compile_definitions(fluxscope_test_rig PRIVATE
  FLUXSCOPE_SERVERS="${PROJECT_SOURCE_DIR}/.env/servers" FLUXSCOPE_PROGRAMS="${PROJECT_BINARY_DIR}/bin")
add_dependencies(fluxscope_test_rig fluxscope)

fluxscope_tests(fluxscope_test_rig fluxscope_test_support fluxscope_analysis rapidcheck)
