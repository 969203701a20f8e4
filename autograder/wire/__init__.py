"""What passes between the judge and the runner.

The runner trusts the judge, so requests are pickled. The judge trusts nothing, so replies are plain data.
"""
