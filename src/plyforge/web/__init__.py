"""The web app: FastAPI routes over the public API, and plain ES modules in `static`."""
