from pydantic_settings import BaseSettings


class Settings(BaseSettings):
    chat_model: str
    maps_api_key: str
    harbour_name: str
    sound: bool = False


settings = Settings()
