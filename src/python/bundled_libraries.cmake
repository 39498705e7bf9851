# A wheel cannot hold a link, and would get a second copy of each library. So each library takes the
# name of its link, which is the one that programs ask for.
file(GLOB libraries ${CMAKE_INSTALL_PREFIX}/lib/*)
foreach(library ${libraries})
  if(IS_SYMLINK ${library})
    file(REAL_PATH ${library} file)
    file(RENAME ${file} ${library})
  endif()
endforeach()

# A program's search path does not serve what its libraries need in turn, such as libmagic's liblzma.
file(GLOB libraries ${CMAKE_INSTALL_PREFIX}/lib/*)
list(FILTER libraries EXCLUDE REGEX "/libhiptune[^/]*$")
execute_process(COMMAND ${PATCHELF} --set-rpath $ORIGIN ${libraries} COMMAND_ERROR_IS_FATAL ANY)
