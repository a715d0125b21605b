# The C package: libraries, headers, the command line, and files for CMake and pkg-config.
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME c)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/boxwood)
set(made ${PROJECT_BINARY_DIR}/package)

install(TARGETS boxwood_static boxwood_shared EXPORT boxwood)
install(TARGETS boxwood_cli)
install(DIRECTORY include/boxwood TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(EXPORT boxwood NAMESPACE boxwood:: FILE boxwood-targets.cmake DESTINATION ${package_dir})
configure_file(cmake/boxwood-config.cmake.in ${made}/boxwood-config.cmake @ONLY)
write_basic_package_version_file(${made}/boxwood-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${made}/boxwood-config.cmake ${made}/boxwood-config-version.cmake
  DESTINATION ${package_dir})

# The paths are relative to the file, so the package may be moved.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(BOXWOOD_HAS_CUDA)
  set(cuda_libraries "-L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -ldl -lrt")
endif()
configure_file(cmake/boxwood.pc.in ${made}/boxwood.pc @ONLY)
install(FILES ${made}/boxwood.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(BOXWOOD_HAS_MPI)
  install(TARGETS boxwood_mpi EXPORT boxwood-mpi)
  install(TARGETS boxwood_mpi_cli)
  install(DIRECTORY mpi/include/boxwood TYPE INCLUDE)
  install(EXPORT boxwood-mpi NAMESPACE boxwood:: FILE boxwood-mpi-targets.cmake
    DESTINATION ${package_dir})
  configure_file(cmake/boxwood-mpi.pc.in ${made}/boxwood-mpi.pc @ONLY)
  install(FILES ${made}/boxwood-mpi.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
