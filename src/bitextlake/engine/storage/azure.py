"""Azure Blob Storage and Data Lake Storage, at `abfss://CONTAINER@ACCOUNT.dfs.core.windows.net` and the like."""

import os
from urllib.parse import urlsplit

from bitextlake.base.errors import UserError
from bitextlake.engine.storage.objects import ObjectLocation

_SETTINGS = {
    "account.key": "azure_storage_account_key",
    "sas.fixed.token": "azure_storage_sas_key",
    "account.oauth2.client.id": "azure_storage_client_id",
    "account.oauth2.client.secret": "azure_storage_client_secret",
    "account.oauth2.msi.tenant": "azure_storage_tenant_id",
}
_CONNECTION_PARTS = {
    "AccountKey": "azure_storage_account_key",
    "SharedAccessSignature": "azure_storage_sas_key",
    "BlobEndpoint": "azure_storage_endpoint",
}


class AzureLocation(ObjectLocation):
    @classmethod
    def options_from(cls, settings: dict[str, str], authority: str) -> dict[str, str]:
        """The clients themselves find the other AZURE_ variables, and a managed identity."""
        container, _, host = authority.partition("@")
        connection = os.environ.get("AZURE_STORAGE_CONNECTION_STRING", "")
        parts = dict(part.split("=", 1) for part in connection.split(";") if "=" in part)
        account = host.partition(".")[0] or parts.get("AccountName") or os.environ.get("AZURE_STORAGE_ACCOUNT_NAME")
        if not account:
            raise UserError(f"Name the storage account, as in abfss://{container}@ACCOUNT.dfs.core.windows.net/.")
        options = {"azure_storage_account_name": account}
        if endpoint := os.environ.get("AZURE_STORAGE_ENDPOINT"):
            options["azure_storage_endpoint"] = endpoint
        elif "." in host:
            options["azure_storage_endpoint"] = f"https://{host.replace('.dfs.', '.blob.', 1)}"
        if parts.get("AccountName", account) == account:
            options |= {option: parts[name] for name, option in _CONNECTION_PARTS.items() if name in parts}
        if options.get("azure_storage_endpoint", "").startswith("http:"):
            options["allow_http"] = "true"

        def setting(name: str) -> str:
            return settings.get(f"fs.azure.{name}.{host}") or settings.get(f"fs.azure.{name}", "")

        options |= {option: setting(name) for name, option in _SETTINGS.items() if setting(name)}
        if signature := setting(f"sas.{container}"):
            options["azure_storage_sas_key"] = signature
        if login := setting("account.oauth2.client.endpoint"):
            options["azure_storage_tenant_id"] = urlsplit(login).path.strip("/").partition("/")[0]
        return options

    @property
    def _bucket_url(self) -> str:
        return f"az://{self.authority.partition('@')[0]}"
