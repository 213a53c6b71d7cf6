set(uses fluxscope_data nlohmann_json::nlohmann_json fluxscope_analysis_kernels)
fluxscope_library(analysis FOLDERS operation inputs sums chemistry statistics water advection remote cluster library import join
  regrid tsunami ingest
  PUBLIC ${uses} PRIVATE hwy::hwy hwy::hwy_contrib  imported::crypto imported::gdal imported::geos)


# Nothing refers to an operation's file, so a linker would drop it from an archive. Programs get the objects.
fluxscope_sources(operations operations)
add_library(fluxscope_operations OBJECT ${operations})
target_link_libraries(fluxscope_operations PRIVATE ${uses})
target_link_libraries(fluxscope_analysis INTERFACE $<TARGET_OBJECTS:fluxscope_operations>)
add_dependencies(fluxscope_analysis fluxscope_operations)

# At -O2, loops of unknown length are not vectorised.
set_source_files_properties(inputs/quantity.cpp inputs/inputs.cpp statistics/trends.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
