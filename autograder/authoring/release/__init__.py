"""`autograder release`: builds what students get."""
