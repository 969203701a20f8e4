"""Only exact copies of a row are dropped.

A sale that was entered again may have its district spelt another way. Compare the column `sale` alone.
"""

from solution import sales

homes = sales.drop_duplicates().dropna(subset="price")
homes["price"] = homes["price"].str.strip("$").str.replace(",", "").astype(float)
homes["district"] = homes["district"].str.strip().str.lower()
homes["age"] = homes["age"].where(homes["age"] >= 0)
