"""Publishing the app: as a Hugging Face Space, and on what terms."""
