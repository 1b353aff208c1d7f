from django.urls import include, path

urlpatterns = [path("harbour/", include("desk.urls"))]
