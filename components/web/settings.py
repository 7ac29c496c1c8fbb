"""How the server is set up: the environment variables ABF_*, checked at start. docs/deploy.md lists them."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, DirectoryPath, Field, RedisDsn, ValidationError

MAX_DEFAULT_WORKERS = 8
QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))  # cgroups 2 and 1


def _rooted(path: str) -> str:
    return f"/{path.strip('/')}".rstrip("/")


def _redis_address(url: str) -> str:
    return url if url.startswith("unix:///") else str(RedisDsn(url))


class ServerSettings(BaseModel):
    """Each field is the variable ABF_ and its name in capitals. Its description says what it must be."""

    model_config = ConfigDict(frozen=True)

    host: str = Field("127.0.0.1", pattern=r"^[\w.:-]+$", description="an address, such as 0.0.0.0")
    port: int = Field(8050, ge=0, le=65535, description="a whole number up to 65535")
    workers: int | None = Field(None, ge=1, le=256, description="a whole number from 1 to 256")
    prefix: Annotated[str, AfterValidator(_rooted)] = Field(
        "", pattern=r"^/?([A-Za-z0-9_~-][A-Za-z0-9_~.-]*/?)*$", description="a path, such as /maths/basis"
    )
    lessons: DirectoryPath | None = Field(None, description="a folder that exists")
    warm_up: str = Field(
        "all",
        pattern=r"^[^,]+(,[^,]+)*$",
        description="all, none, or names of lessons with commas between them",
    )
    cache_mb: int = Field(64, ge=1, le=4096, description="a whole number from 1 to 4096")
    redis_url: Annotated[str, AfterValidator(_redis_address)] | None = Field(
        None, description="an address, such as redis://cache:6379/0 or unix:///run/redis.sock"
    )
    frame_ancestors: str | None = Field(
        None,
        pattern=r"^[A-Za-z0-9_.:/*' -]+$",
        description="sites with spaces between them, such as 'self' https://courses.example.edu",
    )


def read_settings(environment: Mapping[str, str] = os.environ) -> ServerSettings:
    """Stops the program on a wrong value, which it does not repeat: it may hold a password."""
    fields = ServerSettings.model_fields
    given = {name: value for name in fields if (value := environment.get(f"ABF_{name.upper()}"))}
    given.setdefault("prefix", environment.get("DASH_URL_BASE_PATHNAME", ""))
    try:
        return ServerSettings.model_validate(given)
    except ValidationError as error:
        names = dict.fromkeys(str(fault["loc"][0]) for fault in error.errors())
        lines = (f"ABF_{name.upper()} must be {fields[name].description}." for name in names)
        raise SystemExit("\n".join(lines)) from None


def default_workers(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """One for each core that the container may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in QUOTA_FILES:
        if (cgroup / names[0]).is_file():
            quota, period = " ".join((cgroup / name).read_text() for name in names).split()
            if quota not in ("max", "-1"):
                return min(cores, math.ceil(int(quota) / int(period)))
    return min(cores, MAX_DEFAULT_WORKERS)
