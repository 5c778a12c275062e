# The component `program`: the command, its completions, and the licences of all that is compiled into rackcast.

if(SKBUILD)
  # In a wheel the command is the program itself, so that it does not wait for Python to start.
  set(bin_folder ${SKBUILD_SCRIPTS_DIR})
  set(share_folder ${SKBUILD_DATA_DIR}/share)
else()
  set(bin_folder bin)
  set(share_folder share)
endif()

install(TARGETS rackcast DESTINATION ${bin_folder} COMPONENT program)

add_custom_command(
  OUTPUT completion.bash completion.zsh
  COMMAND rackcast completion bash > completion.bash
  COMMAND rackcast completion zsh > completion.zsh
  DEPENDS rackcast
  COMMENT "Writing the shells' completions"
  VERBATIM)
add_custom_target(rackcast_completions ALL DEPENDS completion.bash completion.zsh)
install(FILES ${PROJECT_BINARY_DIR}/completion.bash RENAME rackcast
        DESTINATION ${share_folder}/bash-completion/completions COMPONENT program)
install(FILES ${PROJECT_BINARY_DIR}/completion.zsh RENAME _rackcast
        DESTINATION ${share_folder}/zsh/site-functions COMPONENT program)

set(licence_folder ${share_folder}/licenses/rackcast)
install(FILES LICENSE DESTINATION ${licence_folder} COMPONENT program)
install(FILES ${uplot_folder}/LICENSE RENAME uPlot.txt DESTINATION ${licence_folder} COMPONENT program)
install(DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/licences/ DESTINATION ${licence_folder} COMPONENT program)
