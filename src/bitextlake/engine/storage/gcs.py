"""Google Cloud Storage, at `gs://`."""

from bitextlake.engine.storage.objects import ObjectLocation

_KEY_FILE_SETTINGS = ("fs.gs.auth.service.account.json.keyfile", "google.cloud.auth.service.account.json.keyfile")


class GcsLocation(ObjectLocation):
    client_scheme = "gs"

    @classmethod
    def options_from(cls, settings: dict[str, str], authority: str) -> dict[str, str]:
        """The clients themselves find GOOGLE_APPLICATION_CREDENTIALS, gcloud's login and an instance's account."""
        files = [settings[name] for name in _KEY_FILE_SETTINGS if settings.get(name)]
        return {"google_service_account": files[0]} if files else {}
