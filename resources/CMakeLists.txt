# The demo's fields are generated at build time, and open through the same reader as any file.
fluxscope_sources(files demo)
add_executable(make_demo ${files})
set_target_properties(make_demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(make_demo PRIVATE fluxscope_device imported::netcdf)

set(share ${PROJECT_BINARY_DIR}/share/fluxscope)
configure_file(demo/demo.fluxscope ${share}/demo.fluxscope COPYONLY)
file(GLOB gallery CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} gallery/*.fluxscope)
foreach(workspace ${gallery})
  configure_file(${workspace} ${share}/${workspace} COPYONLY)
endforeach()
configure_file(spark/spark_driver.py ${share}/spark_driver.py COPYONLY)
configure_file(vocabulary.csv ${share}/vocabulary.csv COPYONLY)
configure_file(seas.zip ${share}/seas.zip COPYONLY)
add_custom_command(OUTPUT ${share}/east_china_sea.nc
  COMMAND make_demo ${CMAKE_CURRENT_SOURCE_DIR}/demo/relief.nc ${share}/east_china_sea.nc
  DEPENDS make_demo demo/relief.nc)
add_custom_target(demo ALL DEPENDS ${share}/east_china_sea.nc)
