"""One module for each benchmark. Each measures its baseline in the same run."""
