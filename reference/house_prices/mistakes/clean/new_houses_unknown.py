"""New houses lose their age.

An age of 0 is a real age. Only -1 stands for unknown.
"""

from solution import sales

homes = sales.drop_duplicates("sale").dropna(subset="price")
homes["price"] = homes["price"].str.strip("$").str.replace(",", "").astype(float)
homes["district"] = homes["district"].str.strip().str.lower()
homes["age"] = homes["age"].where(homes["age"] > 0)
