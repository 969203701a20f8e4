"""What a student's files say, read without running them."""
