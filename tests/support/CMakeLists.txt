fluxscope_library(test_support FOLDERS . PUBLIC fluxscope_data Qt6::Test PRIVATE imported::netcdf)
target_compile_options(fluxscope_test_support PRIVATE -O1)
target_compile_definitions(fluxscope_test_support PRIVATE
  FLUXSCOPE_TEST_CACHE="${PROJECT_BINARY_DIR}/tests/cache"
  FLUXSCOPE_REAL_DATA="${PROJECT_SOURCE_DIR}/../shared/data/real")
