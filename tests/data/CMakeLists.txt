fluxscope_tests(fluxscope_test_support rapidcheck imported::netcdf)

# These write their own samples of each format.
fluxscope_import(mfhdf mfhdf.h mfhdf)
fluxscope_import(df hdf.h df)
target_link_libraries(formats_test PRIVATE imported::gdal)
target_link_libraries(hdf4_test PRIVATE imported::mfhdf imported::df)
target_link_libraries(hdf5_test PRIVATE imported::hdf5)
target_link_libraries(storage_test PRIVATE imported::hdf5)
target_link_libraries(zarr_test PRIVATE imported::gdal)
