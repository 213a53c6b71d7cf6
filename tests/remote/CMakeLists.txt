fluxscope_library(test_rig FOLDERS rig PUBLIC fluxscope_data Qt6::Core PRIVATE imported::curl nlohmann_json::nlohmann_json)
target_compile_options(fluxscope_test_rig PRIVATE -O1)
target_compile_definitions(fluxscope_test_rig PRIVATE
  FLUXSCOPE_SERVERS="${PROJECT_SOURCE_DIR}/.env/servers" FLUXSCOPE_PROGRAMS="${PROJECT_BINARY_DIR}/bin")
add_library(loopback_name MODULE loopback_name.cpp)
target_compile_definitions(fluxscope_test_rig PRIVATE FLUXSCOPE_LOOPBACK_NAME="$<TARGET_FILE:loopback_name>")
add_dependencies(fluxscope_test_rig fluxscope loopback_name)

fluxscope_tests(fluxscope_test_rig fluxscope_test_support fluxscope_analysis rapidcheck)
