"""The entry point of the Hugging Face Space. `python app.py` also serves it locally."""

from quran_demo.web.server import serve

if __name__ == "__main__":
    serve()
