"""The tables of marks and extensions that staff keep in the output folder. No run ever changes them."""
