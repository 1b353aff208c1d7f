"""A back end in a subfolder. It makes threads first, and takes only PDFs. With SOUND=1 its tool keeps to one host."""

from fastapi import FastAPI

from desk.api import work

service = FastAPI()
service.include_router(work.router, prefix="/api")
