fluxscope_tests(fluxscope_test_support rapidcheck imported::netcdf)
