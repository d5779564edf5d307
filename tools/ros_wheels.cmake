# Pass as CMAKE_PROJECT_INCLUDE to build messages against the ROS 2 wheels from PyPI. Their exported
# targets name the Python headers of the machine that built them, and CMake refuses a path that is missing.
function(forget_wheel_builder_includes)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
  set_property(TARGET ${targets} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
endfunction()

# Nearly all the time goes into parsing the same C++ headers for each message.
function(compile_messages_together)
  get_directory_property(targets BUILDSYSTEM_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_typesupport_(fastrtps_)?c(pp)?$")
  set_target_properties(${targets} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

cmake_language(DEFER CALL forget_wheel_builder_includes)
cmake_language(DEFER CALL compile_messages_together)
