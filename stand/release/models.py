"""Releases, and which of them run."""

from pydantic import BaseModel, ConfigDict

from stand.i18n import _, get_language

BASE_VERSION = "1.0.0"


class _FrozenModel(BaseModel):
    model_config = ConfigDict(frozen=True)


class Release(_FrozenModel):
    version: str
    based_on: str | None
    notes: dict[str, str]  # by language; always has "en"

    @property
    def localized_notes(self) -> str:
        return self.notes.get(get_language(), self.notes["en"])


class Canary(_FrozenModel):
    version: str
    percent: int  # of the requests that go through the gateway


class ReleaseState(_FrozenModel):
    stable: str = BASE_VERSION
    previous: tuple[str, ...] = ()  # the earlier stable versions, oldest first
    canary: Canary | None = None

    def with_stable(self, version: str) -> "ReleaseState":
        """The state after `version` has replaced both the stable release and the canary."""
        previous = self.previous if version == self.stable else (*self.previous, self.stable)
        return ReleaseState(stable=version, previous=previous)

    def with_canary(self, canary: Canary | None) -> "ReleaseState":
        return self.model_copy(update={"canary": canary})

    def to_history_values(self) -> dict[str, str]:
        canary = f"{self.canary.version}@{self.canary.percent}%" if self.canary else "none"
        return {"version": self.stable, "canary": canary}

    def describe_versions(self) -> str:
        if not self.canary:
            return self.stable
        return _(
            "{stable}, canary {version} at {percent} %",
            stable=self.stable,
            version=self.canary.version,
            percent=self.canary.percent,
        )
