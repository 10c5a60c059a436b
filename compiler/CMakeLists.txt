add_subdirectory(import)
add_subdirectory(reference)
add_subdirectory(driver)
