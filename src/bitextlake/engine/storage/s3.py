"""Amazon S3 and the stores that imitate it, at `s3://` and `s3a://`."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from bitextlake.base.errors import UserError
from bitextlake.engine.settings import with_prefix
from bitextlake.engine.storage.objects import ObjectLocation

_KEYS = {
    "access.key": "aws_access_key_id",
    "secret.key": "aws_secret_access_key",
    "session.token": "aws_session_token",
}
_ENCRYPTIONS = {"AES256": "AES256", "SSE-KMS": "aws:kms", "DSSE-KMS": "aws:kms:dsse", "SSE-C": "sse-c"}


class S3Location(ObjectLocation):
    client_scheme = "s3"

    @classmethod
    def options_from(cls, settings: dict[str, str], authority: str) -> dict[str, str]:
        given = with_prefix(settings, "fs.s3a.") | with_prefix(settings, f"fs.s3a.bucket.{authority}.")
        options = {"aws_conditional_put": "etag"} | _address(given, authority) | _keys(given) | _encryption(given)
        if given.get("requester.pays.enabled", "").lower() == "true":
            options["aws_request_payer"] = "true"
        if host := given.get("proxy.host"):
            user = ":".join(quote(given.get(f"proxy.{part}", ""), safe="") for part in ("username", "password"))
            login = f"{user}@" if given.get("proxy.username") else ""
            options["proxy_url"] = f"http://{login}{host}:{given.get('proxy.port', 80)}"
        return options

    def delta_options(self) -> dict[str, str]:
        """With no keys here or in a profile, the clients ask for the role of the pod, container or instance."""
        options = dict(self.options)
        if "aws_access_key_id" not in options and "aws_skip_signature" not in options:
            options = _options_of_profile() | options
        if "aws_region" not in options:
            options["aws_region"] = "us-east-1" if "aws_endpoint" in options else _region_of(self.authority)
        return options


def _address(given: dict[str, str], bucket: str) -> dict[str, str]:
    options = {}
    endpoint = given.get("endpoint") or os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
    endpoint = endpoint or os.environ.get("AWS_ENDPOINT") or ""
    if endpoint and "://" not in endpoint:
        endpoint = f"{'http' if given.get('connection.ssl.enabled', '').lower() == 'false' else 'https'}://{endpoint}"
    host = urlsplit(endpoint).hostname or ""
    if host and host != "s3.amazonaws.com":
        # Hadoop puts the bucket into the host's name by default, unless that cannot work.
        wants_path = "endpoint" not in given or given.get("path.style.access", "").lower() == "true"
        if not wants_path and "." not in bucket and not re.fullmatch(r"[\d.]+|.*:.*|localhost", host):
            endpoint = endpoint.replace("://", f"://{bucket}.", 1)
            options["aws_virtual_hosted_style_request"] = "true"
        # The second name wins over the first, even when it comes from the environment.
        options["aws_endpoint"] = options["aws_endpoint_url_s3"] = endpoint.rstrip("/")
        if endpoint.startswith("http:"):
            options["allow_http"] = "true"
    in_host = re.search(r"([a-z]{2}(?:-[a-z]+)+-\d+)\.(?:vpce\.)?amazonaws\.com", host)
    region = given.get("endpoint.region") or (in_host and in_host[1])
    if region := region or os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION"):
        options["aws_region"] = region
    return options


def _keys(given: dict[str, str]) -> dict[str, str]:
    provider = given.get("aws.credentials.provider", "")
    if provider.endswith("AnonymousAWSCredentialsProvider") and "," not in provider:
        return {"aws_skip_signature": "true"}
    if "AssumedRoleCredentialProvider" in provider:
        raise UserError(
            "fs.s3a.aws.credentials.provider asks for an assumed role, which only Hadoop can take that way. "
            "Put the role in an AWS profile as role_arn, and set AWS_PROFILE."
        )
    if given.get("access.key"):
        return {option: given[name] for name, option in _KEYS.items() if given.get(name)}
    # As Spark does, this hands the driver's variables on to the executors.
    return {option: os.environ[option.upper()] for option in _KEYS.values() if os.environ.get(option.upper())}


def _encryption(given: dict[str, str]) -> dict[str, str]:
    method = given.get("encryption.algorithm") or given.get("server-side-encryption-algorithm")
    if not method:
        return {}
    if method not in _ENCRYPTIONS:
        raise UserError(f"S3 encryption by {method} is not supported. These are: {', '.join(_ENCRYPTIONS)}.")
    options = {"aws_server_side_encryption": _ENCRYPTIONS[method]}
    if key := given.get("encryption.key") or given.get("server-side-encryption.key"):
        options["aws_sse_customer_key_base64" if method == "SSE-C" else "aws_sse_kms_key_id"] = key
    return options


def _options_of_profile() -> dict[str, str]:
    """The present keys of this machine's AWS profile, which botocore renews before they run out."""
    files = (
        os.environ.get("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"),
        os.environ.get("AWS_CONFIG_FILE", "~/.aws/config"),
    )
    if "AWS_PROFILE" not in os.environ and not any(Path(file).expanduser().is_file() for file in files):
        return {}
    from botocore.exceptions import BotoCoreError, ClientError  # noqa: PLC0415

    try:
        session = _profile(os.environ.get("AWS_PROFILE"), files)
        credentials = session.get_credentials()
        keys = credentials.get_frozen_credentials()[:3] if credentials else ()
        profile = session.get_scoped_config()
    except (BotoCoreError, ClientError) as error:
        raise UserError(f"The AWS profile cannot be used: {error}") from None
    options = {option: key for option, key in zip(_KEYS.values(), keys, strict=False) if key}
    if endpoint := profile.get("endpoint_url"):
        options |= {"aws_endpoint": endpoint, "allow_http": str(endpoint.startswith("http:")).lower()}
        options["aws_region"] = profile.get("region", "us-east-1")
    return options


@cache
def _profile(name: str | None, files: tuple[str, str]) -> Any:
    """`files` only tells apart what is cached: botocore finds them itself."""
    from botocore.session import Session  # noqa: PLC0415

    session = Session(profile=name)
    # The clients ask for these themselves, and so renew them during a long upload.
    for source in ("iam-role", "container-role"):
        session.get_component("credential_provider").remove(source)
    return session


@cache
def _region_of(bucket: str) -> str:
    """Hadoop finds a bucket's region itself, so few users have set it."""
    from pyarrow.fs import resolve_s3_region  # noqa: PLC0415

    try:
        return str(resolve_s3_region(bucket))
    except OSError:
        raise UserError(
            f"Amazon's S3 did not name the region of the bucket {bucket}. "
            "Check the name, and set AWS_REGION or, for another store, AWS_ENDPOINT_URL."
        ) from None
