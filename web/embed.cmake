# Adds the report's page to the library. uPlot comes from npm, once for each build folder, unless it is given.
set(web_packages ${PROJECT_BINARY_DIR}/web)
file(MAKE_DIRECTORY ${web_packages})
if(RACKCAST_UPLOT)
  set(uplot_folder ${RACKCAST_UPLOT})
  set(uplot_stamp ${RACKCAST_UPLOT}/dist/uPlot.iife.min.js)
else()
  set(uplot_folder ${web_packages}/node_modules/uplot)
  set(uplot_stamp ${web_packages}/installed)
  set(web_manifests package.json package-lock.json .npmrc)
  list(TRANSFORM web_manifests PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
  add_custom_command(
    OUTPUT ${uplot_stamp}
    COMMAND ${CMAKE_COMMAND} -E copy ${web_manifests} .
    COMMAND ${NPM} ci --ignore-scripts --omit=dev --prefer-offline --loglevel=error
    COMMAND ${CMAKE_COMMAND} -E touch installed
    DEPENDS ${web_manifests}
    WORKING_DIRECTORY ${web_packages}
    COMMENT "Fetching uPlot"
    VERBATIM)
endif()

file(GLOB web_files CONFIGURE_DEPENDS web/*.js web/*.css web/*.html)
add_custom_command(
  OUTPUT ${web_packages}/page_text.cpp
  COMMAND ${CMAKE_COMMAND} -D ESBUILD=${ESBUILD} -D UPLOT=${uplot_folder} -D TARGET=${web_packages}/page_text.cpp
          -P ${CMAKE_CURRENT_LIST_DIR}/fill_page.cmake
  DEPENDS ${uplot_stamp} ${web_files} ${CMAKE_CURRENT_LIST_DIR}/fill_page.cmake
  COMMENT "Bundling the report's page"
  VERBATIM)
target_sources(rackcast_core PRIVATE ${web_packages}/page_text.cpp)
