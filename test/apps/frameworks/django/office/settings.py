import os

SECRET_KEY = os.getenv("DJANGO_SECRET_KEY")
DEBUG = True
ROOT_URLCONF = "office.urls"
INSTALLED_APPS = ["django.contrib.sessions", "desk"]
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.csrf.CsrfViewMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
