cmake_minimum_required(VERSION 3.13)
project(PLUGIN_NAME C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

find_package(msprof-sdk REQUIRED)

add_library(PLUGIN_NAME MODULE PLUGIN_NAME.c)
set_target_properties(PLUGIN_NAME PROPERTIES PREFIX "" C_STANDARD 11 C_VISIBILITY_PRESET hidden)
target_compile_options(PLUGIN_NAME PRIVATE -Wall -Wextra)
target_link_libraries(PLUGIN_NAME PRIVATE msprof::sdk)
target_link_options(PLUGIN_NAME PRIVATE -Wl,-z,defs)
install(TARGETS PLUGIN_NAME DESTINATION share/msprof-host/plugins)

enable_testing()
add_test(NAME conformance COMMAND msprof-host plugin check $<TARGET_FILE:PLUGIN_NAME>)
add_test(NAME sample COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/test.sh $<TARGET_FILE:PLUGIN_NAME>)
