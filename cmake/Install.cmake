# The install rules and the packages.
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/perch)
install(TARGETS perch perch_core EXPORT perchTargets)
if(TARGET perch_study)
  install(TARGETS perch_study perch_engine EXPORT perchTargets)
endif()
install(EXPORT perchTargets NAMESPACE perch:: DESTINATION ${config_dir})
install(DIRECTORY lib/include/perch TYPE INCLUDE)
configure_package_config_file(cmake/perchConfig.cmake.in perchConfig.cmake INSTALL_DESTINATION ${config_dir})
# A later release serves too: the changelog has the upgrade step of each break.
write_basic_package_version_file(perchConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/perchConfig.cmake ${PROJECT_BINARY_DIR}/perchConfigVersion.cmake
              cmake/IgnoreDebianKokkos.cmake DESTINATION ${config_dir})
install(FILES LICENSE TYPE DOC)

if(PERCH_BUILD_APP)
  # A shared Kokkos or CUDA library outside the system's folders must still be found.
  set_target_properties(perch_app PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS perch_app)
  install(DIRECTORY inputs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/perch)
  install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
  install(DIRECTORY docs TYPE DOC)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The Perch maintainers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  if(PERCH_NATIVE)
    # It would not run on an older CPU, and its name says so.
    set(CPACK_PACKAGE_NAME perch-native)
  endif()
  include(CPack)
endif()
