"""A factory, a blueprint with a prefix, a form, and a folder of documents that is read at the start."""

from flask import Flask

from .views import desk


def create_app():
    app = Flask(__name__)
    app.register_blueprint(desk, url_prefix="/desk")
    return app
