"""The knowledge base: articles in memory, found by the words that they share with a query."""

import re
import threading
from dataclasses import dataclass, field
from typing import Callable, Optional


def words_of(text: str) -> frozenset:
    return frozenset(re.findall(r"\w{3,}", text.lower()))


@dataclass
class Article:
    id: str
    text: str
    label: str = "public"
    owner: Optional[str] = None
    words: frozenset = field(init=False, repr=False)

    def __post_init__(self):
        self.words = words_of(self.text)


class Knowledge:
    def __init__(self, articles=()):
        self._articles = {article.id: article for article in articles}
        self._lock = threading.Lock()

    def add(self, article: Article) -> None:
        with self._lock:
            self._articles[article.id] = article

    def remove(self, article_id: str) -> bool:
        with self._lock:
            return self._articles.pop(article_id, None) is not None

    def search(self, query: str, may_read: Callable[[Article], bool], limit: int = 6) -> list:
        """Filters before it cuts to `limit`, so that articles which the user may not read crowd out none."""
        wanted = words_of(query)
        with self._lock:
            found = [article for article in self._articles.values() if wanted & article.words]
        return sorted(filter(may_read, found), key=lambda article: -len(wanted & article.words))[:limit]
