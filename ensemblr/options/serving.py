"""The options of `serve`."""

from dataclasses import dataclass

from ensemblr.options.commands import OnModel
from ensemblr.options.declaring import option
from ensemblr.options.groups import IntervalOptions, TrustOptions


@dataclass(frozen=True, eq=False, kw_only=True)
class ServeOptions(TrustOptions, IntervalOptions, OnModel):
    title = "Serving"
    host: str = option(
        "127.0.0.1", "ADDRESS", "Default: 127.0.0.1, which only this computer can reach."
    )
    port: int = option(8000, "N", "Default: 8000. 0 takes any free port.", int)
    max_upload: float = option(10, "MB", "The largest request in megabytes. Default: 10.", float)
    block: bool = option(True, None, "With False, return at once instead of at Ctrl-C.", None)
