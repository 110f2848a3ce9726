"""Asking a few questions through the whole boundary."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tamperlab.models.fanout import fan_out
from tamperlab.models.ledger import home
from tamperlab.models.options import CallOptions
from tamperlab.models.request import Message, Request, TooLong
from tamperlab.models.workflow import run_workflow


def question(model, text="Which?", **settings):
    return Request(model, (Message("user", text),), **{"purpose": "test", **settings})


def ask_all(requests, **options):
    """Each request's `Reply`, `Pending` or `TooLong`, and the spending."""

    async def workflow(client):
        async def ask(request):
            try:
                return await client.ask(request)
            except TooLong as error:
                return error

        return await fan_out(requests, ask)

    models = [request.model for request in requests]
    return run_workflow(workflow, models=models, options=CallOptions(**options), folder=Path("out"))


def in_ledger(query, *values):
    with closing(sqlite3.connect(home() / "ledger.sqlite", isolation_level=None)) as db:
        return db.execute(query, values).fetchall()


def set_prices(model, settings=""):
    """Input is free, and output is a dollar for 100,000 tokens."""
    text = f'[models."{model}"]\ninput_price = 0\noutput_price = 10\n{settings}'
    Path("tamperlab.toml").write_text(text, encoding="utf-8")


def ask_one(request, **options):
    return ask_all([request], **options)[0][0]
