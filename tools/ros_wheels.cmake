# Pass as CMAKE_PROJECT_INCLUDE to build messages against the ROS 2 wheels from PyPI. Their exported
# targets name the Python headers of the machine that built them, and CMake refuses a path that is missing.
function(forget_wheel_builder_includes)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
  set_property(TARGET ${targets} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
endfunction()

cmake_language(DEFER CALL forget_wheel_builder_includes)
