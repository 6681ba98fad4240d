# What `cmake --install` installs, and the .deb packages that scripts/package.sh makes of it.
include(GNUInstallDirs)

# The program looks for its GPU plug-in beside itself, so both lie here, and bin/ has links.
set(home lib/${PROJECT_NAME})
install(TARGETS train_image_classifier RUNTIME DESTINATION ${home} COMPONENT program)
if(TARGET train_image_classifier_cuda)
  set_target_properties(train_image_classifier_cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS train_image_classifier_cuda LIBRARY DESTINATION ${home} COMPONENT gpu)
endif()

function(tic_install_link name target folder)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${target} ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${name} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder} COMPONENT program)
endfunction()

set(man_page ${CMAKE_CURRENT_BINARY_DIR}/${PROJECT_NAME}.1)
add_custom_command(OUTPUT ${man_page}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/write_man_page.sh $<TARGET_FILE:train_image_classifier> ${man_page}
  DEPENDS train_image_classifier write_man_page.sh)
add_custom_target(man_page ALL DEPENDS ${man_page})

set(man_pages share/man/man1)
set(completions share/bash-completion/completions)
install(FILES ${man_page} DESTINATION ${man_pages} COMPONENT program)
install(FILES completion.sh DESTINATION ${completions} RENAME ${PROJECT_NAME} COMPONENT program)
tic_install_link(${PROJECT_NAME} ../${home}/${PROJECT_NAME} bin)
foreach(name eval_image_classifier download_and_convert_data export_inference_graph)
  tic_install_link(${name} ${PROJECT_NAME} bin)
  tic_install_link(${name} ${PROJECT_NAME} ${completions})
  tic_install_link(${name}.1 ${PROJECT_NAME}.1 ${man_pages})
endforeach()

# Together, so that their links to each other hold.
set(documents share/doc/train-image-classifier)
install(DIRECTORY ../../configs ../../docs DESTINATION ${documents} COMPONENT program)
install(FILES ../../README.md DESTINATION ${documents} COMPONENT program)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The ${PROJECT_NAME} project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Trains image classifiers from a shell")
set(CPACK_DEB_COMPONENT_INSTALL ON)
# Left to itself, CPack ignores a lone component, and with it the name and dependencies below.
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME train-image-classifier)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "It takes TF-Slim's flags, datasets and checkpoints, and needs no Python.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
# It is not linked, so dpkg-shlibdeps misses it.
string(REPLACE "_imgcodecs.so." "-imgcodecs" CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "${TIC_OPENCV_CODECS}")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "train-image-classifier-gpu, openmpi-bin, bash-completion")

# NVIDIA's libraries often come from elsewhere than apt, so it cannot depend on them. `doctor` names
# any that is missing.
set(CPACK_DEBIAN_GPU_PACKAGE_NAME train-image-classifier-gpu)
set(CPACK_DEBIAN_GPU_DESCRIPTION "The plug-in for NVIDIA's GPUs. It needs their driver, cuBLAS, cuDNN and NCCL.")
set(CPACK_DEBIAN_GPU_PACKAGE_DEPENDS "train-image-classifier (= ${PROJECT_VERSION})")
include(CPack)
