"""The Python API, and what it shows in Jupyter and Colab."""
