add_library(fluxscope_cli STATIC command.cpp interruption.cpp jobs_command.cpp options.cpp running.cpp)
target_link_libraries(fluxscope_cli PUBLIC fluxscope_workspace PRIVATE CLI11::CLI11)
# Parsing takes no time, and optimising CLI11 takes a lot.
set_source_files_properties(command.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(fluxscope main.cpp)
target_link_libraries(fluxscope PRIVATE fluxscope_cli)
