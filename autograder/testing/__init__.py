"""What tests are written with. Authors import these names from `autograder` itself."""
