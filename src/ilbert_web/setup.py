import runpy

from setuptools import setup

runpy.run_path("ilbert_web/vendor.py", run_name="__main__")
setup()
