from django.urls import path

from . import views

urlpatterns = [
    path("", views.index),
    path("enquire/", views.enquire),
]
