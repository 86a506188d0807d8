"""Text of a YAML file: `{en: ..., ru: ...}`, either language alone, or a plain string."""

from typing import Self

from pydantic import model_validator

from stand.i18n import _, get_language
from stand.load.stream import StrictModel


class LocalizedText(StrictModel):
    en: str = ""
    ru: str = ""

    @model_validator(mode="before")
    @classmethod
    def _parse_plain_string(cls, value: object) -> object:
        """A plain string is shown in every language, through the fallback of `get_text`."""
        return {"en": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _require_text(self) -> Self:
        if not (self.en.strip() or self.ru.strip()):
            raise ValueError(_("expected a text in `en`, in `ru` or in both"))
        return self

    def get_text(self, language: str | None = None) -> str:
        """The text in `language` (default: the current one), else in the other language."""
        en, ru = self.en.strip(), self.ru.strip()
        return (ru or en) if (language or get_language()) == "ru" else (en or ru)
