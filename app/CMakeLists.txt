add_subdirectory(cli)

fluxscope_library(workspace FOLDERS workspace PUBLIC fluxscope_analysis)
# With JSON_DIAGNOSTICS, GCC sees an overrun in the JSON library that is not there.
set_source_files_properties(workspace/workspace_file.cpp PROPERTIES COMPILE_OPTIONS "-O1;-Wno-array-bounds")

fluxscope_library(output FOLDERS output PUBLIC fluxscope_workspace fluxscope_render)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/web/*)
qt_add_resources(fluxscope_output web BASE ${PROJECT_SOURCE_DIR}/resources FILES ${pages})

fluxscope_library(window FOLDERS window window/analysis window/figure window/jobs window/library
  window/model window/panels window/remote window/widgets
  PUBLIC fluxscope_output Qt6::Widgets Qt6::Concurrent)
set_target_properties(fluxscope_window PROPERTIES AUTOMOC ON)

fluxscope_sources(view view)
add_executable(fluxscope-view ${view})
target_link_libraries(fluxscope-view PRIVATE fluxscope_cli fluxscope_window)

add_custom_target(application DEPENDS fluxscope fluxscope-view demo)
