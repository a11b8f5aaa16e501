"""The operations that the API, the commands and the page share, and who may do each."""
