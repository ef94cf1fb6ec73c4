"""Where the model server is. It comes from this process's environment alone, never from a run or a case, so
nothing that is stored can send the key elsewhere."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from society.errors import BadInput

DEFAULT_BASE_URL = "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    key: str = field(default="", repr=False)

    @staticmethod
    def from_environment() -> "Endpoint":
        base_url = os.environ.get("DASHSCOPE_BASE_URL", "").strip() or DEFAULT_BASE_URL
        endpoint = Endpoint(base_url, os.environ.get("DASHSCOPE_API_KEY", "").strip())
        try:
            parts = urlsplit(base_url)
            is_url = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_url = False
        if not is_url:
            raise BadInput("DASHSCOPE_BASE_URL is not a URL. Write one such as http://127.0.0.1:8080/v1.")
        if not (endpoint.key.isascii() and endpoint.key.isprintable()):
            raise BadInput("DASHSCOPE_API_KEY holds characters that no key has. Copy it again.")
        if endpoint.is_hosted and parts.scheme != "https":
            raise BadInput("DASHSCOPE_BASE_URL must begin with https, or the key would travel in the clear.")
        return endpoint

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def server(self) -> str:
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def address(self) -> str:
        """With the path, since one proxy may serve a different model under each."""
        return self.server + urlsplit(self.base_url).path.rstrip("/")

    @property
    def is_hosted(self) -> bool:
        return self.host.endswith(".aliyuncs.com")

    def scrub(self, text: str) -> str:
        """A server may repeat the key, in an error or in an answer. A few letters are a placeholder, not a key."""
        return text.replace(self.key, "[key]") if len(self.key) >= 8 else text
