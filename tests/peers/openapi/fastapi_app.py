"""A FastAPI app that answers with what it understood of each request."""

import socket
from datetime import date
from typing import Annotated

import uvicorn
from fastapi import Cookie, FastAPI, Form, Header, Query, UploadFile
from pydantic import BaseModel

app = FastAPI(generate_unique_id_function=lambda route: route.name)


class Item(BaseModel):
    name: str
    due: date | None = None
    parts: list["Item"] = []


@app.get("/shelves/{shelf}")
def find(
    shelf: str,
    tags: Annotated[list[str], Query()],
    x_trace: Annotated[str, Header()],
    theme: Annotated[str, Cookie()],
    limit: int = 10,
):
    return [shelf, tags, limit, x_trace, theme]


@app.put("/items/{id}")
def save(id: int, item: Item):
    return {"id": id, "item": item.model_dump(exclude_unset=True)}


@app.delete("/items/{id}", status_code=204)
def remove(id: int):
    pass


@app.post("/users")
def sign_up(user: Annotated[str, Form()], roles: Annotated[list[str], Form()]):
    return [user, roles]


@app.post("/uploads")
def upload(files: list[UploadFile], note: Annotated[str, Form()]):
    return [note, [[file.filename, file.content_type, file.file.read().hex()] for file in files]]


@app.post("/total")
def total(numbers: list[int]):
    return sum(numbers)


listener = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{listener.getsockname()[1]}")
uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
