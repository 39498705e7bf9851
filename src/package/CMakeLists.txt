# What `cmake --install` and `cpack` add to the programs.
include(CMakePackageConfigHelpers)

install(TARGETS hiptune_library EXPORT hiptune-targets LIBRARY DESTINATION lib)
install(DIRECTORY ../include/hiptune DESTINATION include)
install(EXPORT hiptune-targets NAMESPACE hiptune:: DESTINATION lib/cmake/hiptune)
write_basic_package_version_file(hiptune-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES hiptune-config.cmake hiptune-add-tuner.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/hiptune-config-version.cmake DESTINATION lib/cmake/hiptune)

configure_file(problem.schema.json ${PROJECT_BINARY_DIR}/share/hiptune/problem.schema.json COPYONLY)
install(FILES problem.schema.json DESTINATION share/hiptune)
# A program can be built against the build tree as against an install.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
# Searches and launchers start from this database. A copy of only the sources builds without it.
set(database ${PROJECT_SOURCE_DIR}/results/database.json)
if(EXISTS ${database})
  configure_file(${database} ${PROJECT_BINARY_DIR}/share/hiptune/database.json COPYONLY)
  install(FILES ${database} DESTINATION share/hiptune)
endif()
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/hiptune RENAME copyright)
include(hiptune-add-tuner.cmake)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The hiptune authors")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Finds the fastest correct configuration of a HIP kernel")
  set(CPACK_PACKAGE_DESCRIPTION "Compiles, verifies and times a kernel's configurations.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  # By hand, since a GPU's libraries are optional and often no package's. The -dev packages have the
  # same names in every release.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, libfmt-dev, libxxhash0, zlib1g, libboost-context-dev, libelf-dev, libclang-dev, libcsv-dev, libmagic-dev, libutf8proc-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libamdhip64-dev, hipcc")
  include(CPack)
endif()
