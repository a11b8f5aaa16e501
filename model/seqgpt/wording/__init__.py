"""Messages by code, in English and Chinese."""
